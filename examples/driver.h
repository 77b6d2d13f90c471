/* Just enough of the CUDA driver to run a cubin. It is loaded at run time, so a program needs no
 * CUDA toolkit to build, and no GPU to start. */
#ifndef EXAMPLES_DRIVER_H
#define EXAMPLES_DRIVER_H

#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef void driver_function(void);

static inline void *driver_library(void) {
  return dlopen("libcuda.so.1", RTLD_NOW);
}

static inline driver_function *driver_find(const char *name) {
  void *address = dlsym(driver_library(), name);
  if (!address) {
    fprintf(stderr, "the CUDA driver has no %s\n", name);
    exit(EXIT_FAILURE);
  }
  driver_function *function = NULL;
  memcpy(&function, &address, sizeof function);
  return function;
}

static inline void driver_require(const char *name, int result) {
  if (result) {
    fprintf(stderr, "%s failed with CUresult %d\n", name, result);
    exit(EXIT_FAILURE);
  }
}

/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define DRIVER_TRY(name, parameters, ...) ((int(*) parameters)driver_find(name))(__VA_ARGS__)
/* Ends the program if the call fails. */
#define DRIVER_CALL(name, ...) driver_require(name, DRIVER_TRY(name, __VA_ARGS__))

/* Makes the first GPU current and returns its architecture, such as 90. Returns 0 only if there is
 * no driver or no device. */
static inline int driver_start(void) {
  enum { STUB_LIBRARY = 34, NO_DEVICE = 100, MAJOR_ATTRIBUTE = 75, MINOR_ATTRIBUTE = 76 };
  int result = driver_library() ? DRIVER_TRY("cuInit", (unsigned), 0) : NO_DEVICE;
  if (result == NO_DEVICE || result == STUB_LIBRARY)
    return 0;
  driver_require("cuInit", result);
  int device = 0;
  int major = 0;
  int minor = 0;
  void *context = NULL;
  DRIVER_CALL("cuDeviceGet", (int *, int), &device, 0);
  DRIVER_CALL("cuDeviceGetAttribute", (int *, int, int), &major, MAJOR_ATTRIBUTE, device);
  DRIVER_CALL("cuDeviceGetAttribute", (int *, int, int), &minor, MINOR_ATTRIBUTE, device);
  DRIVER_CALL("cuDevicePrimaryCtxRetain", (void **, int), &context, device);
  DRIVER_CALL("cuCtxSetCurrent", (void *), context);
  return major * 10 + minor;
}

/* `image` is a cubin or a fatbin in memory. */
static inline void *driver_load(const void *image, const char *name) {
  void *module = NULL;
  void *kernel = NULL;
  DRIVER_CALL("cuModuleLoadData", (void **, const void *), &module, image);
  DRIVER_CALL("cuModuleGetFunction", (void **, void *, const char *), &kernel, module, name);
  return kernel;
}

/* Returns the address of a copy on the GPU. */
static inline uint64_t driver_upload(const void *bytes, size_t size) {
  uint64_t address = 0;
  DRIVER_CALL("cuMemAlloc_v2", (uint64_t *, size_t), &address, size);
  DRIVER_CALL("cuMemcpyHtoD_v2", (uint64_t, const void *, size_t), address, bytes, size);
  return address;
}

/* Waits for the kernels before it. */
static inline void driver_download(void *bytes, uint64_t address, size_t size) {
  DRIVER_CALL("cuMemcpyDtoH_v2", (void *, uint64_t, size_t), bytes, address, size);
}

/* `arguments` has a pointer to each of the kernel's parameters. */
static inline void driver_launch(void *kernel, unsigned blocks, unsigned threads,
                                 unsigned shared_bytes, void **arguments) {
  DRIVER_CALL("cuLaunchKernel",
              (void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void *,
               void **, void **),
              kernel, blocks, 1, 1, threads, 1, 1, shared_bytes, NULL, arguments, NULL);
}

#endif
