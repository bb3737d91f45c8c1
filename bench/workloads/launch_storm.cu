// The worst case for a tracer: empty kernels back to back. Prints microseconds a launch.
//   nvcc -O3 -arch=native launch_storm.cu -o launch_storm && ./launch_storm [LAUNCHES [FIFO]]
// With a FIFO, it runs once for each line that arrives there.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>

__global__ void empty() {
}

static void storm(long launches) {
    for (int i = 0; i < 1000; i++)
        empty<<<1, 32>>>();
    cudaDeviceSynchronize();
    auto start = std::chrono::steady_clock::now();
    for (long i = 0; i < launches; i++)
        empty<<<1, 32>>>();
    cudaError_t error = cudaDeviceSynchronize();
    std::chrono::duration<double, std::micro> took = std::chrono::steady_clock::now() - start;
    if (error)
        fprintf(stderr, "%s\n", cudaGetErrorString(error)), exit(1);
    printf("%.3f us/launch\n", took.count() / launches);
    fflush(stdout);
}

int main(int argc, char **argv) {
    long launches = argc > 1 ? atol(argv[1]) : 200000;
    if (argc < 3)
        return storm(launches), 0;
    std::ifstream requests(argv[2]);
    for (std::string line; getline(requests, line);)
        storm(launches);
}
