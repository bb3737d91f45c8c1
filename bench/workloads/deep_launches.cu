// Prints the least time that a launch takes the host, from a stack of the given depth, and that of
// backtrace() there. Built as a library, it lets Python launch.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <execinfo.h>

__global__ void nothing() {
}

extern "C" void launch() {
    nothing<<<1, 1>>>(); // launch
}

extern "C" void drain() {
    cudaDeviceSynchronize();
}

static void unwind() {
    void *frames[256];
    backtrace(frames, 256);
}

// The batches are too short to fill the driver's queue.
static double least_ns(void (*work)()) {
    const int batches = 200, calls = 200;
    double least = 1e18;
    for (int batch = 0; batch < batches; batch++) {
        auto start = std::chrono::steady_clock::now();
        for (int call = 0; call < calls; call++)
            work();
        std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
        least = std::min(least, time.count() / calls);
        drain();
    }
    return least;
}

__attribute__((noinline)) static void descend(int depth) {
    if (depth)
        descend(depth - 1);
    else
        printf("%.0f %.0f\n", least_ns(launch), least_ns(unwind));
    asm volatile(""); // no tail call
}

int main(int argc, char **argv) {
    descend(argc > 1 ? atoi(argv[1]) : 0);
}
