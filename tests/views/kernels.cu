// Kernels for the tests of the views. rebuild.sh makes the other files here from this one.

static __device__ __forceinline__ float square(float x) { return x * x; }

static __device__ __forceinline__ float norm(const float *p, int i) {
  return square(p[i]) + square(p[i + 7]);
}

__device__ __noinline__ float damp(float x) { return x > 1 ? __expf(-x) : x + 3; }

namespace demo {
// Nested loops, inlining two deep, and a call.
template <int STEP> __global__ void sum(const float *p, float *out, int rows, int columns) {
  float total = 0;
#pragma unroll 1
  for (int row = threadIdx.x; row < rows; row += STEP) {
#pragma unroll 1
    for (int column = 0; column < columns; column++)
      total += norm(p, row * columns + column);
    total = damp(total);
  }
  out[threadIdx.x] = total;
}
template __global__ void sum<32>(const float *, float *, int, int);
} // namespace demo

// More values than registers, shared memory and two barriers.
extern "C" __global__ void __maxnreg__(24) spill(volatile float *p) {
  __shared__ float staged[64];
  float v[26];
#pragma unroll
  for (int i = 0; i < 26; i++)
    v[i] = p[i];
  staged[threadIdx.x] = norm((const float *)p, 40);
  asm volatile("bar.sync 1;" ::: "memory");
#pragma unroll
  for (int i = 0; i < 26; i++)
    p[25 - i] = v[i];
  p[99] = staged[3];
}
