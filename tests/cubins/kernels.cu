// Kernels for the tests of the cusass program. rebuild.sh makes the other files here from this one.

extern "C" __global__ void saxpy(int n, float a, const float *x, float *y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    y[i] = a * x[i] + y[i];
}

// A run of FFMAs that share operands.
extern "C" __global__ void outer(const float2 *a, const float2 *b, float4 *c) {
  float2 u = a[threadIdx.x], v = b[threadIdx.x];
  float4 w = c[threadIdx.x];
  c[threadIdx.x] = {w.x + u.x * v.x, w.y + u.x * v.y, w.z + u.y * v.x, w.w + u.y * v.y};
}

__device__ float table[4] = {1, 2, 3, 4};
__constant__ float scales[4];
__shared__ float staged[32];

__device__ __noinline__ float helper(float x) {
  staged[threadIdx.x] = x * scales[1];
  __syncthreads();
  return staged[3] + table[(int)x & 3];
}

// A call, a jump table, a warp-wide instruction and a NaN.
extern "C" __global__ void branches(int n, float *y) {
  float v = y[threadIdx.x];
  switch (n) {
  case 0: v = helper(v); break;
  case 1: v = v > 2 ? __int_as_float(0x7fc00001) : v; break;
  case 2: y[9] = v *= v; break;
  case 3: v = __shfl_xor_sync(~0U, v, 1); break;
  case 4: v = y[40] - v; break;
  case 5: y[7] = 3; break;
  case 6: y[77] = 3, v += 2; break;
  case 7: y[33] = v, v = 0; break;
  }
  y[threadIdx.x] = v;
}
