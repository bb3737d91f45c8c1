// One launch, which does 64 FLOPs and calls printf.
#include <cstdio>

__global__ void greet(float *x) {
    x[threadIdx.x] *= 2;
    if (!threadIdx.x)
        printf("hello %g\n", x[0]);
}

int main() {
    float *x;
    cudaMalloc(&x, 1024);
    cudaMemset(x, 0, 1024);
    greet<<<1, 64>>>(x);
    puts(cudaGetErrorString(cudaDeviceSynchronize()));
}
