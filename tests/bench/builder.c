/* builder PTXAS_NANOSECONDS NVJITLINK_LIBRARY PTX_FILE
 * Times saxpy from the first call to a cubin in memory, through the builder and through nvJitLink.
 */
#include "lib/base/file.h"
#include "tests/builder/saxpy.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void *library;
static struct input_file ptx;

typedef void any_function(void);

static any_function *find(const char *name) {
  void *address = dlsym(library, name);
  any_function *function = NULL;
  memcpy(&function, &address, sizeof function);
  return function ? function : abort;
}

/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define SUCCEEDS(name, parameters, ...) (!((int(*) parameters)find(name))(__VA_ARGS__))

static bool through_nvjitlink(void) {
  enum { INPUT_PTX = 2 };
  void *link = NULL;
  void *cubin = NULL;
  size_t size = 0;
  bool done = SUCCEEDS("nvJitLinkCreate", (void **, uint32_t, const char **), &link, 2,
                       (const char *[]){"-arch=sm_90", "-no-cache"}) &&
              SUCCEEDS("nvJitLinkAddData", (void *, int, const void *, size_t, const char *), link,
                       INPUT_PTX, ptx.bytes.data, ptx.bytes.size, "saxpy") &&
              SUCCEEDS("nvJitLinkComplete", (void *), link) &&
              SUCCEEDS("nvJitLinkGetLinkedCubinSize", (void *, size_t *), link, &size) &&
              (cubin = malloc(size + 1)) &&
              SUCCEEDS("nvJitLinkGetLinkedCubin", (void *, void *), link, cubin) &&
              SUCCEEDS("nvJitLinkDestroy", (void **), &link);
  free(cubin);
  return done;
}

static bool through_builder(void) {
  cusass_buffer cubin = {0};
  cusass_report report = {0};
  bool done = build_saxpy(&cubin, &report);
  cusass_buffer_free(&cubin);
  cusass_report_free(&report);
  return done;
}

static double cpu_nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* The mean of the fastest batch. */
static double time_job(bool (*job)(void), int batches, int runs) {
  double least = 0;
  for (int batch = 0; batch < batches; batch++) {
    double start = cpu_nanoseconds();
    for (int run = 0; run < runs; run++)
      if (!job())
        abort();
    double mean = (cpu_nanoseconds() - start) / runs;
    least = !batch || mean < least ? mean : least;
  }
  return least;
}

int main(int argc, char **argv) {
  if (argc != 4 || !input_file_open(&ptx, argv[3], FILE_COPY, NULL) ||
      !(library = dlopen(argv[2], RTLD_NOW))) {
    fputs("usage: builder PTXAS_NANOSECONDS NVJITLINK_LIBRARY PTX_FILE\n", stderr);
    return 2;
  }
  double first = time_job(through_builder, 1, 1);
  double ours = time_job(through_builder, 20, 1000);
  double ptxas = strtod(argv[1], NULL);
  double linker = time_job(through_nvjitlink, 20, 1);
  printf("saxpy to a cubin, in CPU microseconds\n"
         "  builder                %9.1f (its first call: %.0f)\n"
         "  nvJitLink, in-process  %9.1f, %.0f times as long\n"
         "  ptxas, a process       %9.1f, %.0f times as long\n",
         ours / 1e3, first / 1e3, linker / 1e3, linker / ours, ptxas / 1e3, ptxas / ours);
  return 0;
}
