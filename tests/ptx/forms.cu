// Kernels whose PTX has what a copy must take care of. With -DRUN, a program that prints their
// results.
#include <cassert>
#include <cstdio>
#include <cuda_fp16.h>

__device__ float table[256], total;
__device__ int flag;
__managed__ int managed;
__constant__ float weights[4], unused[4];

__device__ __noinline__ float twice(const float *from, int at) {
    return 2 * from[at];
}

__device__ __noinline__ void put(float *to, float value) {
    *to = value;
}

struct span {
    float *to;
    const float *from;
    int steps[4];
};

struct shape {
    __device__ virtual float area(float x) const {
        return x;
    }
};

extern "C" {
__global__ void plain(float *to, const float *from, float factor, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        to[i] = factor * from[i];
}

__global__ void variables(float *to) {
    table[threadIdx.x] += weights[threadIdx.x % 4];
    to[threadIdx.x] = table[threadIdx.x] + total;
}

__global__ void uses_managed(float *to) {
    to[threadIdx.x] = managed;
}

__global__ void calls(float *to, const float *from) {
    __shared__ float tile[256];
    tile[threadIdx.x] = from[threadIdx.x];
    __syncthreads();
    put(to + threadIdx.x, twice(threadIdx.x % 2 ? tile : from, 255 - threadIdx.x));
}

__global__ void by_struct(span all) {
    all.to[threadIdx.x] = all.from[all.steps[threadIdx.x % 4]];
}

__global__ void gathers(float *to, const float *from, const int *indices) {
    to[threadIdx.x] = from[indices[threadIdx.x]];
}

__global__ void scatters(int *to, const int *indices, int count) {
    for (int i = threadIdx.x; i < count; i += blockDim.x)
        atomicAdd(to + indices[i] % 16, 1);
}

__global__ void spins(float *to) {
    while (atomicCAS(&flag, 0, 1))
        ;
    __threadfence();
    to[0] += 1;
    atomicExch(&flag, 0);
}

__global__ void fusable(float *to, const float *from) {
    float product;
    asm("mul.f32 %0, %1, %1;" : "=f"(product) : "f"(from[threadIdx.x]));
    to[threadIdx.x] = from[0] - product;
}

__global__ void mathematics(double *to, const float4 *from) {
    float4 x = from[threadIdx.x];
    assert(x.w >= 0);
    to[threadIdx.x] = sin((double)x.x) + sqrtf(x.y) / x.z + __half2float(__float2half(x.w));
}

__global__ void prints(int value) {
    printf("value %d\n", value);
}

__global__ void points_to_constant(const float **to) {
    *to = weights;
}

__global__ void calls_by_pointer(float *to, const shape *each) {
    to[threadIdx.x] = each->area(to[threadIdx.x]);
}
}

#ifdef RUN
int main() {
    static float values[1024];
    float *to, *from;
    int *indices;
    for (int i = 0; i < 1024; i++)
        values[i] = 1 + i % 7 / 3.f;
    cudaMalloc(&to, sizeof values);
    cudaMalloc(&from, sizeof values);
    cudaMalloc(&indices, sizeof values);
    cudaMemset(to, 0, sizeof values);
    cudaMemset(indices, 0, sizeof values);
    cudaMemcpy(from, values, sizeof values, cudaMemcpyHostToDevice);
    cudaMemcpyToSymbol(weights, values, sizeof weights);
    auto show = [&] {
        cudaMemcpy(values, to, sizeof values, cudaMemcpyDeviceToHost);
        unsigned hash = 0;
        for (size_t i = 0; i < sizeof values; i++)
            hash = hash * 31 + ((unsigned char *)values)[i];
        printf("%x\n", hash);
    };
    for (int round = 0; round < 2; round++) {
        plain<<<1, 1024>>>(to, from, 3, 1000), show();
        variables<<<1, 256>>>(to), show();
        uses_managed<<<1, 256>>>(to), show();
        calls<<<1, 256>>>(to, from), show();
        by_struct<<<1, 256>>>({to, from, {0, 9, 99, 999}}), show();
        gathers<<<1, 256>>>(to, from, indices), show();
        scatters<<<1, 256>>>((int *)to, indices, 1000), show();
        spins<<<1, 1>>>(to), show();
        fusable<<<1, 256>>>(to, from), show();
        mathematics<<<1, 256>>>((double *)to, (float4 *)from), show();
        prints<<<1, 1>>>(round), show();
    }
    puts(cudaGetErrorString(cudaDeviceSynchronize()));
}
#endif
