// Kernels without globals, with everything that a new cubin can hold. Compiled, never run.
#include <cuda_pipeline.h>
#include <mma.h>

__constant__ float weights[4] = {1, 2, 3, 4};
__constant__ double scale;

struct Large {
  int values[1100];
};

extern "C" __global__ void nothing() {}

extern "C" __global__ void saxpy(int n, float a, const float *x, float *y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    y[i] = a * x[i] + y[i];
}

extern "C" __global__ void large_parameters(char first, Large large, int *out) {
  *out = large.values[*out] + first;
}

extern "C" __global__ void __launch_bounds__(128, 2) dynamic_shared(float *data) {
  extern __shared__ float staged[];
  staged[threadIdx.x] = *data;
  __syncthreads();
  *data = staged[1] + blockIdx.z;
}

extern "C" __global__ void reduction(float *data) {
  __shared__ float sums[32];
  float sum = data[threadIdx.x] * weights[threadIdx.x & 3];
  for (int step = 16; step; step /= 2)
    sum += __shfl_xor_sync(~0U, sum, step);
  sums[threadIdx.x / 32] = sum;
  asm volatile("bar.sync 3, 64;");
  atomicAdd(data, sums[threadIdx.x & 31]);
}

extern "C" __global__ void __maxnreg__(40) stack(float *data, int n) {
  float local[50];
  for (int i = 0; i < n; i++)
    local[i] = data[i];
  *data = local[n / 2];
}

static __device__ __noinline__ double helper(double x) {
  return exp(x) * scale / x;
}

#define CASE(n)                                                                                    \
  case n:                                                                                          \
    data[n * 9] = data[key + n] * (n + 3);                                                         \
    __nanosleep(n);                                                                                \
    break;

extern "C" __global__ void subroutines(volatile double *data, int key) {
  switch (key) { CASE(1) CASE(2) CASE(3) CASE(4) CASE(5) CASE(6) }
  data[0] = helper(data[1]) + helper(data[2]);
}

extern "C" __global__ void tensors(const half *in, float *out) {
  using namespace nvcuda::wmma;
  fragment<matrix_a, 16, 16, 16, half, row_major> a;
  fragment<matrix_b, 16, 16, 16, half, col_major> b;
  fragment<accumulator, 16, 16, 16, float> c;
  __shared__ __align__(32) half staged[256];
  __pipeline_memcpy_async(staged + threadIdx.x * 8, in + threadIdx.x * 8, 16);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  fill_fragment(c, 0);
  load_matrix_sync(a, staged, 16);
  load_matrix_sync(b, in, 16);
  mma_sync(c, a, b, c);
  store_matrix_sync(out, c, 16, mem_row_major);
}

#if __CUDA_ARCH__ >= 900
extern "C" __global__ void __cluster_dims__(2, 1, 1) clusters(float *data) {
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;");
  *data = 1;
}
#endif

#ifdef __CUDA_ARCH_SPECIFIC__
extern "C" __global__ void __launch_bounds__(384, 1) roles(int *data) {
  if (threadIdx.x < 128)
    asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
  else
    asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
  data[threadIdx.x] = 1;
}
#endif
