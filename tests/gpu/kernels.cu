// The kernels of the GPU test. All take the same arguments and give the same words on every run, so
// that one launcher serves them all. `in` holds 4 * n random words, and `out` starts as 4 * n zeros.
// They run as n threads in blocks of 128. rebuild.sh compiles them.
#include <cuda_fp16.h>

#define KERNEL(name) extern "C" __global__ void name(const unsigned *in, unsigned *out, int n)
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
enum { BLOCK = 128 };

// A number in [1, 2).
__device__ float real(unsigned word) { return __uint_as_float(0x3f800000 | word >> 9); }
__device__ void put(unsigned *out, double value) { ((double *)out)[THREAD] = value; }
__device__ unsigned shared_address(const void *p) { return (unsigned)__cvta_generic_to_shared(p); }

// The control edits this kernel's FFMA.
KERNEL(axpy) {
  int i = THREAD;
  if (i < n)
    out[i] = __float_as_uint(fmaf(real(in[i]), real(in[i + n]), real(in[i + 2 * n])));
}

KERNEL(strided_loop) {
  unsigned sum = 0;
  for (int i = THREAD; i < 4 * n; i += n / 8)
    sum = sum * 31 + in[i];
  out[THREAD] = sum;
}

KERNEL(collatz) {
  unsigned x = in[THREAD] % 9999 + 1, steps = 0;
  for (; x != 1; steps++)
    x = x & 1 ? 3 * x + 1 : x / 2;
  out[THREAD] = steps;
}

KERNEL(nested_divergence) {
  unsigned x = in[THREAD];
  for (unsigned i = 0; i < (in[THREAD] & 15); i++) {
    if (x & 4) {
      for (unsigned k = x >> 29; k; k--)
        x += in[(x + k) % n];
      if (x % 5 == 0)
        break;
    } else {
      x = x * 2654435761u + i;
    }
  }
  out[THREAD] = x;
}

KERNEL(wide_integers) {
  unsigned long long a = ((const unsigned long long *)in)[THREAD], b = in[THREAD + 2 * n] | 1;
  ((unsigned long long *)out)[THREAD] = a / b + __umul64hi(a, a + b) + (a >> b % 61);
}

KERNEL(bit_operations) {
  unsigned a = in[THREAD], b = in[THREAD + n];
  out[THREAD] = __popc(a) + __clz(b) + __brev(a) + __byte_perm(a, b, b) + __funnelshift_l(a, b, a) +
                __dp4a((int)a, (int)b, 1) + __sad(a, b, 3) + min(a, b);
}

KERNEL(transcendentals) {
  float x = real(in[THREAD]), y = real(in[THREAD + n]);
  out[THREAD] = __float_as_uint(expf(x) / y + __sinf(x) * sqrtf(y) + log2f(x + y) + rsqrtf(x));
}

KERNEL(conversions) {
  unsigned a = in[THREAD];
  float x = real(a) * 1000;
  put(out, (double)(long long)(x * x) + (double)(int)a + rintf(x) + (float)((double)a / 8) +
               __half2float(__float2half(x)));
}

KERNEL(doubles) {
  double x = real(in[THREAD]), sum = 0;
  for (int i = 1; i < 12; i++)
    sum = sum * x + 1.0 / (x + i);
  put(out, sqrt(sum) + fmax(x, 1.5));
}

KERNEL(halves) {
  __half2 a = __floats2half2_rn(real(in[THREAD]), real(in[THREAD + n])), sum = a;
  for (int i = 0; i < 5; i++)
    sum = __hfma2(sum, a, __hmul2(a, __lowhigh2highlow(a)));
  out[THREAD] = *(unsigned *)&sum;
}

KERNEL(vector_copy) {
  uint4 v = ((const uint4 *)in)[THREAD];
  ((uint4 *)out)[n - 1 - THREAD] = make_uint4(v.w, v.x + v.y, ((const unsigned char *)in)[v.z % n],
                                              ((const short *)in)[v.x % n]);
}

KERNEL(block_sum) {
  __shared__ unsigned sums[BLOCK];
  sums[threadIdx.x] = in[THREAD];
  for (unsigned step = blockDim.x / 2; step; step /= 2) {
    __syncthreads();
    if (threadIdx.x < step)
      sums[threadIdx.x] += sums[threadIdx.x + step];
  }
  out[THREAD] = sums[threadIdx.x];
}

KERNEL(tiled_product) {
  __shared__ float a[8][16], b[16][17];
  unsigned row = threadIdx.x / 16, column = threadIdx.x % 16;
  float sum = 0;
  for (int tile = 0; tile < 4; tile++) {
    a[row][column] = real(in[THREAD + tile * n]);
    b[row][column] = real(in[tile * 256 + threadIdx.x]);
    b[row + 8][column] = real(in[tile * 256 + BLOCK + threadIdx.x]);
    __syncthreads();
    for (int k = 0; k < 16; k++)
      sum += a[row][k] * b[k][column];
    __syncthreads();
  }
  out[THREAD] = __float_as_uint(sum);
}

KERNEL(dynamic_shared) {
  extern __shared__ unsigned words[];
  words[threadIdx.x] = in[THREAD];
  int odd = __syncthreads_count(in[THREAD] & 1);
  out[THREAD] = words[(threadIdx.x * 5 + odd) % BLOCK];
}

KERNEL(warp_scan) {
  unsigned x = in[THREAD];
  for (int step = 1; step < 32; step *= 2) {
    unsigned below = __shfl_up_sync(~0u, x, step);
    x += threadIdx.x % 32 >= step ? below : 0;
  }
  out[THREAD] = x ^ __ballot_sync(~0u, x & 1) ^ __match_any_sync(~0u, x & 3);
}

KERNEL(global_atomics) {
  unsigned x = in[THREAD], seen = 0, old;
  atomicAdd(&out[x % 64], x);
  atomicMax(&out[64 + x % 64], x);
  do
    old = seen, seen = atomicCAS(&out[128 + x % 1024], old, old + x);
  while (seen != old);
}

KERNEL(shared_histogram) {
  __shared__ unsigned counts[BLOCK];
  counts[threadIdx.x] = 0;
  __syncthreads();
  for (int i = THREAD; i < 4 * n; i += n)
    atomicAdd(&counts[in[i] % BLOCK], in[i] >> 24);
  __syncthreads();
  out[THREAD] = counts[threadIdx.x];
}

KERNEL(local_array) {
  unsigned table[32];
  for (int i = 0; i < 32; i++)
    table[i] = in[(THREAD + i * 37) % n];
  unsigned x = 0;
  for (int i = 0; i < 16; i++)
    x += table[table[x % 32] % 32] += i;
  out[THREAD] = x;
}

__device__ __noinline__ unsigned mix(unsigned a, unsigned b) { return (a ^ b >> 7) * 40503 + b; }
__device__ __noinline__ unsigned twice(const unsigned *p, unsigned a) {
  return mix(mix(a, p[a % 99]), p[1]);
}

KERNEL(calls) {
  unsigned x = in[THREAD];
  out[THREAD] = x & 1 ? twice(in, x) : mix(x, n) + twice(in, ~x);
}

KERNEL(jump_table) {
  unsigned x = in[THREAD];
  for (int i = 0; i < 4; i++)
    asm("{\n.reg .u32 arm;\nand.b32 arm, %0, 3;\narms: .branchtargets A, B, C, D;\n"
        "brx.idx arm, arms;\n"
        "A: mad.lo.u32 %0, %0, %0, 7; bra DONE;\nB: brev.b32 %0, %0; bra DONE;\n"
        "C: shr.u32 %0, %0, 3; bra DONE;\nD: mul.hi.u32 %0, %0, 0x9e3779b9;\nDONE:\n}"
        : "+r"(x));
  out[THREAD] = x;
}

KERNEL(uniform_loop) {
  unsigned x = in[THREAD];
  for (unsigned i = blockIdx.x % 7; i < n / 512 + blockIdx.y + blockIdx.z; i += gridDim.y)
    x = x * (i + blockIdx.x) + in[i];
  out[THREAD] = x;
}

// Two halves in [1, 2).
__device__ unsigned half_pair(unsigned word) { return 0x3c003c00 | (word & 0x03ff03ff); }

KERNEL(mma_chain) {
  float d[4] = {};
  for (int i = 0; i < 4; i++)
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
        "{%0,%1,%2,%3};"
        : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
        : "r"(half_pair(in[THREAD + i * n])), "r"(half_pair(in[THREAD] >> i)),
          "r"(half_pair(in[threadIdx.x + i])));
  ((float4 *)out)[THREAD] = make_float4(d[0] + d[1], d[1], d[2], d[3]);
}

KERNEL(integer_mma) {
  __shared__ __align__(16) unsigned tile[BLOCK];
  tile[threadIdx.x] = in[THREAD];
  __syncthreads();
  unsigned a, d[2] = {1, 2};
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];"
               : "=r"(a)
               : "r"(shared_address(&tile[threadIdx.x % 32 * 4]))
               : "memory");
  asm("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0,%1}, {%2}, {%3}, {%0,%1};"
      : "+r"(d[0]), "+r"(d[1])
      : "r"(a), "r"(in[THREAD + n]));
  out[THREAD] = d[0] * 3 + d[1];
}

#if __CUDA_ARCH__ >= 800
KERNEL(async_copy) {
  __shared__ __align__(16) unsigned stages[2][BLOCK];
  unsigned sum = 0;
  for (int i = 0; i <= 4; i++) {
    if (i < 4)
      asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(
                       shared_address(&stages[i % 2][threadIdx.x])),
                   "l"(&in[THREAD + i * n])
                   : "memory");
    asm volatile("cp.async.commit_group;\ncp.async.wait_group 1;" ::: "memory");
    __syncthreads();
    if (i)
      sum = sum * 3 + stages[(i - 1) % 2][BLOCK - 1 - threadIdx.x];
    __syncthreads();
  }
  out[THREAD] = sum + __reduce_add_sync(~0u, sum);
}
#endif

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
KERNEL(warpgroup_mma) {
  // B is two 8x8 core matrices of 128 bytes each, without swizzling.
  __shared__ __align__(128) unsigned b[BLOCK];
  b[threadIdx.x] = half_pair(in[THREAD + n]);
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();
  unsigned long long descriptor = (shared_address(b) & 0x3ffff) >> 4 | 8ull << 16 | 8ull << 32;
  unsigned a[4];
  for (int i = 0; i < 4; i++)
    a[i] = half_pair(in[THREAD] >> i);
  float d[4] = {};
#define WGMMA                                                                                      \
  "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0,%1,%2,%3}, {%4,%5,%6,%7}, %8, 1, 1, 1, 0;"
  asm volatile("wgmma.fence.sync.aligned;" WGMMA WGMMA
               "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
               : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(descriptor)
               : "memory");
  ((float4 *)out)[THREAD] = make_float4(d[0] + d[1], d[1], d[2], d[3]);
}
#endif
