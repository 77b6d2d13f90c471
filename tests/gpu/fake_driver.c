/* Stands in for libcuda.so.1 in harness_test.sh. It runs no code, and every kernel gives the same
 * output. cuInit returns $FAKE_INIT. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int cuInit(unsigned flags) {
  const char *result = getenv("FAKE_INIT");
  return result ? (int)strtol(result, NULL, 10) : (int)flags;
}

int cuDeviceGetAttribute(int *value, int attribute) {
  enum { MAJOR = 75 };
  *value = attribute == MAJOR ? 9 : 0;
  return 0;
}

int cuMemcpyDtoH_v2(void *to, uint64_t from, size_t size) {
  memset(to, 1 + (int)from, size);
  return 0;
}

#define SUCCEEDS(name)                                                                             \
  int name(void) {                                                                                 \
    return 0;                                                                                      \
  }

SUCCEEDS(cuDeviceGet)
SUCCEEDS(cuDevicePrimaryCtxRetain)
SUCCEEDS(cuCtxSetCurrent)
SUCCEEDS(cuModuleLoad)
SUCCEEDS(cuModuleLoadData)
SUCCEEDS(cuModuleGetFunction)
SUCCEEDS(cuMemAlloc_v2)
SUCCEEDS(cuMemcpyHtoD_v2)
SUCCEEDS(cuMemsetD32_v2)
SUCCEEDS(cuLaunchKernel)
SUCCEEDS(cuEventCreate)
SUCCEEDS(cuEventRecord)
SUCCEEDS(cuEventElapsedTime)
