/* launch               prints the first GPU's architecture, or exits 77 if there is none
 * launch CUBIN SIGN    runs saxpy from the cubin, and expects a * x + SIGN * y
 *
 * The driver is loaded at run time, so that this builds without CUDA. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_SKIP = 77, MAJOR_ATTRIBUTE = 75, MINOR_ATTRIBUTE = 76, BLOCK = 128, COUNT = 1000 };

static void *driver;

typedef void any_function(void);

static any_function *find(const char *name) {
  void *address = dlsym(driver, name);
  if (!address) {
    fprintf(stderr, "launch: the driver has no %s\n", name);
    exit(EXIT_FAILURE);
  }
  any_function *function = NULL;
  memcpy(&function, &address, sizeof function);
  return function;
}

static void require(const char *name, int result) {
  if (result) {
    fprintf(stderr, "launch: %s failed with CUresult %d\n", name, result);
    exit(EXIT_FAILURE);
  }
}

/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define TRY(name, parameters, ...) ((int(*) parameters)find(name))(__VA_ARGS__)
#define CALL(name, ...) require(name, TRY(name, __VA_ARGS__))

static uint64_t upload(const float values[COUNT]) {
  uint64_t address = 0;
  CALL("cuMemAlloc_v2", (uint64_t *, size_t), &address, COUNT * sizeof *values);
  CALL("cuMemcpyHtoD_v2", (uint64_t, const void *, size_t), address, values,
       COUNT * sizeof *values);
  return address;
}

static int run_saxpy(int device, const char *cubin, float sign) {
  void *context = NULL;
  void *module = NULL;
  void *kernel = NULL;
  CALL("cuDevicePrimaryCtxRetain", (void **, int), &context, device);
  CALL("cuCtxSetCurrent", (void *), context);
  CALL("cuModuleLoad", (void **, const char *), &module, cubin);
  CALL("cuModuleGetFunction", (void **, void *, const char *), &kernel, module, "saxpy");

  /* Small whole numbers, so that every result is exact. */
  int count = COUNT;
  float a = 3;
  float x[COUNT];
  float y[COUNT];
  float results[COUNT];
  for (int i = 0; i < COUNT; i++) {
    x[i] = (float)i;
    y[i] = (float)(i % 7 + 1);
  }
  uint64_t device_x = upload(x);
  uint64_t device_y = upload(y);
  void *arguments[] = {&count, &a, &device_x, &device_y};
  CALL("cuLaunchKernel",
       (void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void *,
        void **, void **),
       kernel, (COUNT + BLOCK - 1) / BLOCK, 1, 1, BLOCK, 1, 1, 0, NULL, arguments, NULL);
  CALL("cuMemcpyDtoH_v2", (void *, uint64_t, size_t), results, device_y, sizeof results);
  for (int i = 0; i < COUNT; i++) {
    if (results[i] != a * x[i] + sign * y[i]) {
      fprintf(stderr, "launch: %s: y[%d] is %g, not %g\n", cubin, i, (double)results[i],
              (double)(a * x[i] + sign * y[i]));
      return EXIT_FAILURE;
    }
  }
  return EXIT_SUCCESS;
}

int main(int argc, char **argv) {
  int device = 0;
  driver = dlopen("libcuda.so.1", RTLD_NOW);
  if (!driver || TRY("cuInit", (unsigned), 0) || TRY("cuDeviceGet", (int *, int), &device, 0))
    return EXIT_SKIP;
  if (argc == 3)
    return run_saxpy(device, argv[1], strtof(argv[2], NULL));
  int major = 0;
  int minor = 0;
  CALL("cuDeviceGetAttribute", (int *, int, int), &major, MAJOR_ATTRIBUTE, device);
  CALL("cuDeviceGetAttribute", (int *, int, int), &minor, MINOR_ATTRIBUTE, device);
  printf("sm_%d%d\n", major, minor);
  return EXIT_SUCCESS;
}
