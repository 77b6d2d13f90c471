/* launch                      prints the first GPU's architecture; exits 77 without one
 * launch CUBIN KERNEL         runs a kernel of kernels.cu, and prints a hash of its output and its
 *                             time in microseconds; CUBIN `-` is this program's own fatbin
 * launch --example CUBIN NAME runs a kernel of examples/, and checks its output */
#include "launch.h"
#include "examples/driver.h"

#include <inttypes.h>

enum { EXIT_SKIP = 77, THREADS = 1 << 18, BLOCK = 128, WORDS = 4 * THREADS, RUNS = 8 };

/* Where nvcc puts a program's device code. */
__asm__(".pushsection .nv_fatbin, \"a\"\n.balign 8\n"
        "own_fatbin: .incbin \"tests/gpu/kernels.fatbin\"\n.popsection");
extern const unsigned char own_fatbin[];

static uint32_t words[WORDS];

static uint64_t hash_words(void) {
  uint64_t hash = 0;
  for (size_t i = 0; i < WORDS; i++)
    hash = (hash ^ hash >> 29) * 0x9e3779b97f4a7c15U + words[i];
  return hash;
}

static void *record_event(void) {
  void *event = NULL;
  DRIVER_CALL("cuEventCreate", (void **, unsigned), &event, 0);
  DRIVER_CALL("cuEventRecord", (void *, void *), event, NULL);
  return event;
}

/* A race shows only now and then, so every run must give the same output. */
static bool run_kernel(void *kernel) {
  uint64_t state = 1;
  for (size_t i = 0; i < WORDS; i++) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    words[i] = (uint32_t)(state >> 32);
  }
  uint64_t in = driver_upload(words, sizeof words);
  uint64_t out = driver_upload(words, sizeof words);
  int count = THREADS;
  void *arguments[] = {&in, &out, &count};
  uint64_t hash = 0;
  float fastest = 0;
  for (int run = 0; run < RUNS; run++) {
    DRIVER_CALL("cuMemsetD32_v2", (uint64_t, unsigned, size_t), out, 0, WORDS);
    void *start = record_event();
    driver_launch(kernel, THREADS / BLOCK, BLOCK, BLOCK * sizeof *words, arguments);
    void *end = record_event();
    driver_download(words, out, sizeof words);
    float milliseconds = 0;
    DRIVER_CALL("cuEventElapsedTime", (float *, void *, void *), &milliseconds, start, end);
    fastest = !run || milliseconds < fastest ? milliseconds : fastest;
    if (run && hash != hash_words())
      return FAIL("run %d gave other output than the first", run + 1);
    hash = hash_words();
  }
  if (!hash)
    return FAIL("%s", "the kernel wrote nothing");
  printf("%016" PRIx64 " %.1f\n", hash, (double)fastest * 1000);
  return true;
}

int main(int argc, char **argv) {
  int sm = driver_start();
  if (!sm)
    return EXIT_SKIP;
  if (argc < 3) {
    printf("sm_%d\n", sm);
    return EXIT_SUCCESS;
  }
  const char *path = argv[argc - 2];
  const char *name = argv[argc - 1];
  void *module = NULL;
  void *kernel = NULL;
  if (strcmp(path, "-") != 0) {
    DRIVER_CALL("cuModuleLoad", (void **, const char *), &module, path);
    DRIVER_CALL("cuModuleGetFunction", (void **, void *, const char *), &kernel, module, name);
  } else {
    kernel = driver_load(own_fatbin, name);
  }
  bool passed = strcmp(argv[1], "--example") ? run_kernel(kernel) : run_example(kernel, name);
  return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
