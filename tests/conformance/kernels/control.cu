// Control flow and calls, which single statements cannot reach. Compiled, never run.
#include <cassert>
#include <cooperative_groups.h>
#include <cstdio>

struct Shape {
  __device__ virtual float area(float size) const = 0;
};

struct Square : Shape {
  __device__ float area(float size) const override {
    return size * size;
  }
};

__device__ __noinline__ int steps(int n) {
  return n < 2 ? n : steps(n - 1) + steps(n - 2);
}

__device__ __noinline__ int doubled(int n) {
  return 2 * n;
}

__device__ int (*functions[])(int) = {steps, doubled};
__constant__ int weights[64];

__global__ void calls(int *data, Shape **shapes, int (*given)(int), int n) {
  int mine = data[threadIdx.x];
  data[0] = functions[mine & 1](mine) + functions[n & 1](n) + given(mine);
  data[1] = (int)shapes[mine]->area(2.0F);
  shapes[n] = new Square;
  assert(mine != 7);
  printf("%d %f\n", mine, 0.5 * n);
}

#define CASE(n)                                                                                    \
  case n:                                                                                          \
    data[n * 9] = data[key + n] * (n + 3);                                                         \
    __nanosleep(n);                                                                                \
    break;

static __device__ __forceinline__ void choose(volatile int *data, int key) {
  switch (key) {
    CASE(0) CASE(1) CASE(2) CASE(3) CASE(4) CASE(5) CASE(6) CASE(7) CASE(8) CASE(9) CASE(10)
  }
}

__global__ void jump_tables(int *data, int n) {
  choose(data, n);
  choose(data, data[threadIdx.x]);
}

__global__ void loops(int *data, int n) {
  int local[40];
  for (int i = 0; i < n; i++) {
    local[data[i] % 40] = weights[i] + weights[data[i]];
    while (atomicCAS(data + i, 0, 1) != 0) {
      if (data[threadIdx.x] == i)
        goto done;
      __syncwarp(__activemask());
    }
    __syncthreads();
  }
done:
  data[threadIdx.x] = local[n];
  cooperative_groups::this_grid().sync();
}

__global__ void masks(volatile int *data, int n) {
  int mine = data[threadIdx.x];
#pragma unroll
  for (int i = 0; i < 16; i++) {
    if (mine >> i & 1)
      data[i] = n;
    if (n >> i & 1)
      data[32 + i] = mine;
  }
}

__global__ void mathematics(float *single, double *wide) {
  float x = single[threadIdx.x];
  double y = wide[threadIdx.x];
  single[0] = sinf(x) + powf(x, single[1]) + fmodf(x, single[2]) + nanf("");
  wide[0] = exp(y) + log(y) + fmod(y, wide[1]) + cbrt(y);
}

#if __CUDA_ARCH__ >= 900
__global__ void __launch_bounds__(384, 1) roles(int *data) {
  int leader;
  asm volatile("{.reg .pred p; elect.sync %0|p, %1; @p st.global.b32 [%2], %0;}"
               : "=r"(leader)
               : "r"(data[1]), "l"(data));
#ifdef __CUDA_ARCH_SPECIFIC__
  if (threadIdx.x < 128)
    asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
  else
    asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
#endif
  data[threadIdx.x] = leader;
}
#endif
