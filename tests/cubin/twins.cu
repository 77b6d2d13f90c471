// Kernels for comparing an edit with ptxas's own work. twins.sh fills each gap with instructions in
// the PTX, and the pair around it keeps ptxas from putting anything else there.
#include <cstdio>

#define GAP() asm volatile("pmevent 1; pmevent 1;")

__device__ __noinline__ int steps(int n) {
  GAP();
  return n < 2 ? n : steps(n - 1) + steps(n - 2);
}

__device__ __noinline__ int doubled(int n) {
  GAP();
  return 2 * n;
}

__device__ int (*functions[])(int) = {steps, doubled};

// Recursion, direct and indirect calls, and a call to the driver.
extern "C" __global__ void calls(int *data) {
  GAP();
  printf("%p\n", data);
  int mine = functions[data[0] & 1](data[threadIdx.x]);
  GAP();
  data[1] = doubled(mine);
}

#define CASE(n)                                                                                    \
  case n:                                                                                          \
    data[n * 9] = data[key + n] * (n + 3);                                                         \
    __nanosleep(n);                                                                                \
    break;

static __device__ __noinline__ void choose(volatile int *data, int key) {
  GAP();
  switch (key) { CASE(0) CASE(1) CASE(2) CASE(3) CASE(4) CASE(5) }
}

// Jump tables, in the kernel and in a function.
extern "C" __global__ void tables(volatile int *data, int key) {
  GAP();
  switch (key) { CASE(1) CASE(2) CASE(3) CASE(4) CASE(5) CASE(6) }
  choose(data, data[threadIdx.x]);
}

static __device__ __forceinline__ float halved(float x, int step) {
  GAP();
  return x + __shfl_xor_sync(~0U, x, step);
}

// Shuffles in inlined code, a division's subroutine, and an mbarrier.
extern "C" __global__ void warps(float *data) {
  float x = halved(halved(data[threadIdx.x], 1), 2);
#if __CUDA_ARCH__ >= 800
  __shared__ unsigned long long barrier;
  unsigned address = (unsigned)__cvta_generic_to_shared(&barrier);
  asm volatile("mbarrier.init.shared.b64 [%0], 32;" ::"r"(address));
  GAP();
  asm volatile("{.reg .b64 state; mbarrier.arrive.shared.b64 state, [%0];}" ::"r"(address));
#endif
  data[threadIdx.x] = data[0] / x;
}
