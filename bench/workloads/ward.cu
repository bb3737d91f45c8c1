// More kernels with one known limit each, beside those of clinic.cu. For each launch it prints the
// kernel and the values of `limiter` that are right.
//   nvcc -O3 -lineinfo -arch=native ward.cu -o ward
#include <cstdio>
#include <cstdlib>
#include <cuda_fp16.h>
#include <mma.h>

constexpr int N = 1 << 25;

__device__ unsigned scramble(unsigned v) {
    v *= 0x9e3779b1u;
    v ^= v >> 15;
    v *= 0x85ebca6bu;
    return v ^ v >> 13;
}
__device__ int thread_index() {
    return blockIdx.x * blockDim.x + threadIdx.x;
}

__global__ void wide_copy(const float4 *x, float4 *y) {
    y[thread_index()] = x[thread_index()];
}
template <class T> __global__ void multiply_adds(T *y, T a, T b, int rounds) {
    T v[8];
    for (int j = 0; j < 8; j++)
        v[j] = y[thread_index() + j];
#pragma unroll 16
    for (int k = 0; k < rounds; k++)
        for (int j = 0; j < 8; j++)
            v[j] = v[j] * a + b;
    y[N / 4 + thread_index()] = v[0] + v[1] + v[2] + v[3] + v[4] + v[5] + v[6] + v[7];
}
__global__ void bit_mixing(unsigned *y, unsigned key) {
    unsigned a = thread_index(), b = key, c = a * 3, d = ~a;
#pragma unroll 16
    for (int k = 0; k < 512; k++) {
        a = __funnelshift_l(a, a, 5) ^ (b & key);
        b = __funnelshift_l(b, b, 7) ^ (c | key);
        c = __funnelshift_l(c, c, 9) ^ (d & key);
        d = __funnelshift_l(d, d, 11) ^ (a | key);
    }
    y[thread_index()] = a ^ b ^ c ^ d;
}
__global__ void tensor_products(const half *x, float *y) {
    using namespace nvcuda::wmma;
    fragment<matrix_a, 16, 16, 16, half, row_major> a;
    fragment<matrix_b, 16, 16, 16, half, col_major> b;
    fragment<accumulator, 16, 16, 16, float> sums[4];
    load_matrix_sync(a, x, 16);
    load_matrix_sync(b, x + 256, 16);
    for (int j = 0; j < 4; j++)
        fill_fragment(sums[j], j);
    for (int k = 0; k < 128; k++)
        for (auto &sum : sums)
            mma_sync(sum, a, b, sum);
    for (int j = 0; j < 4; j++)
        store_matrix_sync(y + (thread_index() / 32 * 4 + j) * 256, sums[j], 16, mem_row_major);
}
__global__ void indexed_array(const float *x, float *y, int step) {
    float table[64];
    for (int k = 0; k < 64; k++)
        table[k] = x[thread_index()] + k;
    for (int k = 0; k < 128; k++)
        table[k * step & 63] += table[(k * step + 5) & 63];
    y[thread_index()] = table[step];
}
__global__ void one_field(const float *x, float *y) {
    y[thread_index()] = x[thread_index() * 8];
}
__global__ void a_row_each(const float *x, float *y) {
    float sum = 0;
    for (int k = 0; k < 128; k++)
        sum += x[thread_index() * 128 + k];
    y[thread_index()] = sum;
}
__global__ void small_table(const float *x, float *y) {
    float sum = 0;
#pragma unroll 16
    for (int k = 0; k < 256; k++) {
        float4 v = ((const float4 *)x)[(threadIdx.x + k * 32) & 1023];
        sum += v.x * v.y + v.z * v.w;
    }
    y[thread_index()] = sum;
}
__global__ void shared_histogram(unsigned *y) {
    __shared__ unsigned bins[32];
    bins[threadIdx.x % 32] = 0;
    __syncthreads();
    for (int k = 0; k < 64; k++) {
        unsigned v = scramble(thread_index() + k);
        atomicMax(&bins[v & 1], v);
    }
    __syncthreads();
    y[thread_index()] = bins[threadIdx.x % 32];
}
__global__ void scatter_add(const float *x, float *y) {
    atomicAdd(&y[scramble(thread_index()) % (1 << 20)], x[thread_index()]);
}
__global__ void copy_and_total(const float *x, float *y) {
    float v = y[thread_index()] = x[thread_index()];
    if (threadIdx.x % 32 == 0)
        atomicAdd(&y[N - 1], v);
}
__global__ void shuffles(const float *x, float *y) {
    float v = x[thread_index()];
#pragma unroll 16
    for (int k = 0; k < 256; k++)
        v += __shfl_xor_sync(~0u, v, 1 << k % 4);
    y[thread_index()] = v;
}
__global__ void four_ways(const float *x, float *y, int rounds) {
    float v = x[thread_index()];
    if (threadIdx.x % 4 == 0)
        for (int k = 0; k < rounds; k++)
            v = v * .9f + .1f;
    else if (threadIdx.x % 4 == 1)
        for (int k = 0; k < rounds; k++)
            v = v * v + .2f;
    else if (threadIdx.x % 4 == 2)
        for (int k = 0; k < rounds; k++)
            v = v * -v + v;
    else
        for (int k = 0; k < rounds; k++)
            v = v * .5f - v;
    y[thread_index()] = v;
}
__global__ void long_blocks(const float *x, float *y) {
    float a = x[thread_index()], b = a + 1;
    for (int k = 0; k < 8000; k++)
        a = a * .9f + .1f, b = b * .8f + .2f;
    y[thread_index()] = a + b;
}
__global__ void increment(float *y) {
    y[thread_index()] += 1;
}
__global__ void shared_chase(unsigned *y) {
    __shared__ unsigned next[1024];
    for (int i = threadIdx.x; i < 1024; i += blockDim.x)
        next[i] = (i + 32) % 1024;
    __syncthreads();
    unsigned at = threadIdx.x;
    for (int k = 0; k < 8000; k++)
        at = next[at];
    y[thread_index()] = at;
}
__global__ void one_load_at_a_time(const float *x, float *y) {
    float sum = 0;
#pragma unroll 1
    for (int i = thread_index(); i < N; i += gridDim.x * blockDim.x)
        sum += x[i];
    y[thread_index()] = sum;
}
__global__ void first_thread_sums(const float *x, float *y) {
    __shared__ float part[1024], total;
    part[threadIdx.x] = x[thread_index()];
    __syncthreads();
    if (threadIdx.x == 0) {
        float sum = 0;
        for (int k = 0; k < 1024; k++)
            sum += part[k];
        total = sum;
    }
    __syncthreads();
    y[thread_index()] = part[threadIdx.x] / total;
}

static void finish(const char *kernel, const char *limiters) {
    cudaError_t error = cudaGetLastError();
    if (error || (error = cudaDeviceSynchronize())) {
        fprintf(stderr, "%s: %s\n", kernel, cudaGetErrorString(error));
        exit(1);
    }
    printf("%s\t%s\n", kernel, limiters);
}
#define RUN(limiters, kernel, grid, block, ...)                                                    \
    (kernel<<<grid, block>>>(__VA_ARGS__), finish(#kernel, limiters))

int main() {
    float *x, *y;
    int sms;
    cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
    cudaMalloc(&x, N * 4L);
    cudaMalloc(&y, N * 4L);
    cudaMemset(x, 1, N * 4L);
    cudaMemset(y, 0, N * 4L);
    half2 nearly_one = __floats2half2_rn(.9f, .9f);
    RUN("dram", wide_copy, N / 1024, 256, (float4 *)x, (float4 *)y);
    RUN("fp32", multiply_adds<float>, sms * 16, 256, y, .9f, .1f, 1024);
    RUN("fp64", multiply_adds<double>, sms * 16, 256, (double *)y, .9, .1, 512);
    RUN("fp16", multiply_adds<half2>, sms * 16, 256, (half2 *)y, nearly_one, nearly_one, 1024);
    RUN("int", multiply_adds<unsigned>, sms * 16, 256, (unsigned *)y, 7, 3, 512);
    RUN("int", bit_mixing, sms * 16, 256, (unsigned *)y, 12345);
    RUN("tensor", tensor_products, sms * 16, 256, (half *)x, y);
    RUN("spills", indexed_array, sms * 32, 256, x, y, 3);
    RUN("uncoalesced", one_field, N / 8 / 256, 256, x, y);
    RUN("uncoalesced", a_row_each, N / 128 / 256, 256, x, y);
    RUN("l1", small_table, sms * 32, 256, x, y);
    RUN("atomics", shared_histogram, sms * 32, 256, (unsigned *)y);
    RUN("atomics", scatter_add, N / 4 / 256, 256, x, y);
    RUN("atomics", copy_and_total, N / 4 / 256, 256, x, y);
    RUN("shared", shuffles, sms * 64, 256, x, y);
    RUN("divergence", four_ways, sms * 64, 256, x, y, 400);
    RUN("small_grid", long_blocks, sms / 8, 1024, x, y);
    RUN("tail", long_blocks, sms + 4, 1024, x, y);
    RUN("launch_rate", increment, N / 4 / 32, 32, y);
    RUN("launch_rate", increment, sms, 128, y);
    RUN("dependency", shared_chase, sms, 128, (unsigned *)y);
    RUN("memory_latency", one_load_at_a_time, sms * 2, 256, x, y);
    RUN("barrier", first_thread_sums, sms * 64, 1024, x, y);
}
