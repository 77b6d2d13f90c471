// Code with a line table, which NVIDIA's libraries lack: 24 kernels of inlined mathematics.

static __device__ __forceinline__ float blend(float a, float b) {
  return a > b ? expf(b - a) + a : log1pf(a * a + b * b);
}

static __device__ __forceinline__ float step(const float *p, int i, float sum) {
  return blend(p[i], sum) * tanhf(p[i + 1]);
}

template <int N> __global__ void chain(const float *p, float *out, int count) {
  float sum = 0;
  for (int base = threadIdx.x; base < count; base += N) {
#pragma unroll
    for (int i = 0; i < 32 + N; i++)
      sum += step(p, base + i * N, sum);
  }
  out[threadIdx.x] = sum;
}

template <int N> void launch() {
  chain<N><<<1, 1>>>(nullptr, nullptr, 0);
  if constexpr (N > 1)
    launch<N - 1>();
}

void launch_all() { launch<24>(); }
