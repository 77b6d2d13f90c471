/* The arguments and the right results of the kernels in examples/. The inputs are small whole
 * numbers, so every result is exact. */
#include "examples/driver.h"
#include "launch.h"

enum { BLOCK = 256, BLOCKS = 40, COUNT = BLOCK * BLOCKS };

static float x[COUNT], y[COUNT], results[COUNT];

static bool run_saxpy(void *kernel, uint64_t device_x, uint64_t device_y) {
  int count = COUNT - 100;
  float a = 3;
  driver_launch(kernel, BLOCKS, BLOCK, 0, (void *[]){&count, &a, &device_x, &device_y});
  driver_download(results, device_y, sizeof results);
  for (int i = 0; i < COUNT; i++)
    if (results[i] != (i < count ? a * x[i] + y[i] : y[i]))
      return FAIL("y[%d] is %g", i, (double)results[i]);
  return true;
}

static bool run_block_sum(void *kernel, uint64_t device_x, uint64_t sums) {
  driver_launch(kernel, BLOCKS, BLOCK, 0, (void *[]){&device_x, &sums});
  driver_download(results, sums, sizeof results);
  for (int i = 0; i < COUNT; i++)
    results[i / BLOCK] -= x[i];
  for (int block = 0; block < BLOCKS; block++)
    if (results[block] != 0)
      return FAIL("the sum of block %d is off by %g", block, (double)results[block]);
  return true;
}

/* The chain is 64 FFMAs that each add 1, and no GPU runs a dependent FFMA in under 4 cycles. */
static bool run_latency(void *kernel, uint64_t out) {
  enum { LENGTH = 64 };
  struct {
    uint32_t cycles;
    float sum;
  } result;
  driver_launch(kernel, 1, 1, 0, (void *[]){&out});
  driver_download(&result, out, sizeof result);
  printf("%u cycles for %d dependent FFMAs\n", result.cycles, LENGTH);
  return (result.sum == LENGTH && result.cycles >= 4 * (LENGTH - 1)) ||
         FAIL("the chain gave %g", (double)result.sum);
}

bool run_example(void *kernel, const char *name) {
  for (int i = 0; i < COUNT; i++) {
    x[i] = (float)(i % 1000);
    y[i] = (float)(i % 7 + 1);
  }
  uint64_t device_x = driver_upload(x, sizeof x);
  uint64_t device_y = driver_upload(y, sizeof y);
  if (!strcmp(name, "saxpy"))
    return run_saxpy(kernel, device_x, device_y);
  if (!strcmp(name, "block_sum"))
    return run_block_sum(kernel, device_x, device_y);
  if (!strcmp(name, "latency"))
    return run_latency(kernel, device_y);
  return FAIL("there is no example %s", name);
}
