// Calls through virtual functions, through a table and by a local pointer, for -G and -rdc=true.
// In each kernel, even threads do 2 FLOPs and odd ones 4.
#include <cstdio>
#include <new>

struct shape {
    __device__ virtual float grow(float x) const = 0;
};

struct line : shape {
    __device__ float grow(float x) const override {
        return fmaf(x, x, 1);
    }
};

struct square : shape {
    __device__ float grow(float x) const override {
        return fmaf(fmaf(x, x, 1), x, 2);
    }
};

__device__ __noinline__ float once(float x) {
    return fmaf(x, x, 3);
}

__device__ __noinline__ float twice(float x) {
    return fmaf(fmaf(x, x, 3), x, 4);
}

__device__ __noinline__ float left(float x, float y, float z) {
    return fmaf(x, y, z);
}

__device__ __noinline__ float right(float x, float y, float z) {
    return fmaf(fmaf(x, y, z), y, z);
}

__device__ float (*table[])(float) = {once, twice};

extern "C" {
__global__ void construct(void **room) {
    new (room) line;
    new (room + 1) square;
}

__global__ void by_class(float *data, void **room) {
    data[threadIdx.x] = ((shape *)(room + threadIdx.x % 2))->grow(data[threadIdx.x]);
}

__global__ void by_table(float *data) {
    data[threadIdx.x] = table[threadIdx.x % 2](data[threadIdx.x]);
}

__global__ void by_local(float *data) {
    auto chosen = threadIdx.x % 2 ? right : left;
    data[threadIdx.x] = chosen(data[threadIdx.x], 0.5f, 1);
}
}

int main() {
    float *data, results[256];
    void **room;
    cudaMalloc(&data, sizeof results);
    cudaMalloc(&room, 2 * sizeof *room);
    cudaMemset(data, 0, sizeof results);
    construct<<<1, 1>>>(room);
    by_class<<<1, 256>>>(data, room);
    by_table<<<1, 256>>>(data);
    by_local<<<1, 256>>>(data);
    cudaError_t error = cudaMemcpy(results, data, sizeof results, cudaMemcpyDeviceToHost);
    printf("%a %a %s\n", results[0], results[1], cudaGetErrorString(error));
}
