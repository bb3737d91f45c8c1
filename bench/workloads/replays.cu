// Programs that a replay must not change or hang. Each prints a hash of what it computed.
//   nvcc -O3 -arch=native replays.cu -o replays && ./replays SCENE
#include <cooperative_groups.h>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <thread>
#include <vector>

static void check(cudaError_t error, int line) {
    if (error)
        fprintf(stderr, "line %d: %s\n", line, cudaGetErrorString(error)), exit(1);
}
#define CHECK(call) check((call), __LINE__)

constexpr int THREADS = 256, BLOCKS = 256, N = THREADS * BLOCKS;

// `rounds` FFMAs for each thread. Run twice, it gives another result than run once.
__device__ void advance(float *data, int rounds) {
    float &place = data[blockIdx.x * blockDim.x + threadIdx.x], value = place;
    for (int round = 0; round < rounds; round++)
        value = fmaf(value, 1.00001f, 1.f);
    place = value;
}
extern "C" __global__ void by_argument(float *data, int rounds) {
    advance(data, rounds);
}
extern "C" __global__ void by_memory(float *data, const int *rounds) {
    advance(data, *rounds);
}
extern "C" __global__ void by_memory_in_graph(float *data, const int *rounds) {
    advance(data, *rounds);
}
extern "C" __global__ void through_table(float **table) {
    advance(table[0], 1);
}
extern "C" __global__ void in_clusters(float *data) {
    advance(data, cooperative_groups::this_cluster().num_blocks());
}
extern "C" __global__ void prints(int value) {
    printf("prints %d\n", value);
}
extern "C" __global__ void vector_add(const float *a, const float *b, float *sum, size_t count) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        sum[i] += a[i] + b[i];
}
extern "C" __global__ void add_pointed(float *sum, float *const *pointer) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    sum[i] += (*pointer)[i];
}
extern "C" __global__ void bump_bytes(uint8_t *bytes, int count) {
    for (int i = threadIdx.x; i < count; i += blockDim.x)
        bytes[i]++;
}
__device__ int first_variable, second_variable[3];
extern "C" __global__ void bump_variables() {
    atomicAdd(&first_variable, 1);
    atomicAdd(&second_variable[threadIdx.x % 3], 2);
}
extern "C" __global__ void ping(volatile int *flags) {
    flags[0] = flags[0] + 1;
    while (!flags[1])
        ;
}
extern "C" __global__ void pong(volatile int *flags) {
    while (!flags[0])
        ;
    flags[1] = flags[1] + 1;
}

static void show(const void *data, size_t bytes) {
    std::vector<uint8_t> copy(bytes);
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaMemcpy(copy.data(), data, bytes, cudaMemcpyDefault));
    uint64_t hash = 14695981039346656037u;
    for (uint8_t byte : copy)
        hash = (hash ^ byte) * 1099511628211u;
    printf("%016llx\n", (unsigned long long)hash);
}

template <typename T = float> static T *filled(size_t count, int byte = 0) {
    T *data;
    CHECK(cudaMalloc(&data, count * sizeof *data));
    CHECK(cudaMemset(data, byte, count * sizeof *data));
    CHECK(cudaDeviceSynchronize());
    return data;
}

static cudaStream_t new_stream() {
    cudaStream_t stream;
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

template <typename Work> static cudaGraph_t capture(cudaStream_t stream, Work work) {
    cudaGraph_t graph;
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
    work();
    CHECK(cudaStreamEndCapture(stream, &graph));
    return graph;
}

static cudaGraphExec_t instantiate(cudaGraph_t graph) {
    cudaGraphExec_t ready;
    CHECK(cudaGraphInstantiate(&ready, graph));
    return ready;
}

static void uploads() {
    constexpr int STEPS = 40, SLICE = N / STEPS;
    float *data = filled(2 * N), *pinned;
    CHECK(cudaMallocHost(&pinned, N * 4));
    for (int i = 0; i < N; i++)
        pinned[i] = i;
    auto work = [=](float *half) {
        cudaStream_t stream = new_stream();
        for (int step = 0; step < STEPS; step++) {
            CHECK(
                cudaMemcpyAsync(half + step * SLICE, pinned, SLICE * 4, cudaMemcpyDefault, stream));
            by_argument<<<BLOCKS, THREADS, 0, stream>>>(half, 1 + step % 20);
        }
    };
    std::thread first(work, data), second(work, data + N);
    first.join(), second.join();
    show(data, 2 * N * 4);
}

static void capture_beside_launches() {
    float *data = filled(2 * N);
    cudaStream_t capturing = new_stream(), launching = new_stream();
    std::thread other([=] {
        for (int step = 0; step < 200; step++)
            by_argument<<<BLOCKS, THREADS, 0, launching>>>(data + N, 1 + step % 25);
    });
    for (int step = 0; step < 20; step++) {
        cudaGraph_t graph = capture(capturing, [=] {
            by_argument<<<BLOCKS, THREADS, 0, capturing>>>(data, 100 + step);
            std::this_thread::sleep_for(std::chrono::microseconds(300));
        });
        CHECK(cudaGraphLaunch(instantiate(graph), capturing));
    }
    other.join();
    show(data, 2 * N * 4);
}

static void mutual_wait() {
    // Loaded first, since a lazy load would wait for the kernel that spins.
    cudaFuncAttributes attributes;
    CHECK(cudaFuncGetAttributes(&attributes, ping));
    CHECK(cudaFuncGetAttributes(&attributes, pong));
    int *flags = filled<int>(4);
    cudaStream_t first = new_stream(), second = new_stream();
    for (int round = 0; round < 2; round++) {
        ping<<<1, 1, 0, first>>>(flags + 2 * round);
        pong<<<1, 1, 0, second>>>(flags + 2 * round);
        show(flags, 16);
    }
}

static void printing() {
    prints<<<1, 1>>>(5);
    CHECK(cudaDeviceSynchronize());
}

static void printing_again() {
    for (int i = 0; i < 3; i++)
        printing();
}

static void huge_vector() {
    constexpr size_t COUNT = 1200000000;
    float *a = filled(COUNT, 0x3c), *b = filled(COUNT, 0x3d), *sum = filled(COUNT, 0x3e);
    vector_add<<<(COUNT + THREADS - 1) / THREADS, THREADS>>>(a, b, sum, COUNT);
    for (size_t at : {size_t(0), COUNT / 2, size_t(1) << 30, COUNT - N})
        show(sum + at, N * 4);
}

// The last two launches read an allocation that no argument points into.
static void chase() {
    float *sum = filled(N, 0x3c), *far = filled(size_t(1) << 28, 0x3d),
          **pointer = filled<float *>(1);
    for (float *target : {sum, sum, far, far}) {
        CHECK(cudaMemcpy(pointer, &target, sizeof target, cudaMemcpyHostToDevice));
        add_pointed<<<BLOCKS, THREADS>>>(sum, pointer);
    }
    show(sum, N * 4);
}

// The test knows this order of trip counts.
static void trip_counts() {
    float *data = filled(N);
    int *rounds = filled<int>(1);
    cudaStream_t stream = new_stream();
    cudaGraphExec_t graph = instantiate(
        capture(stream, [=] { by_memory_in_graph<<<BLOCKS, THREADS, 0, stream>>>(data, rounds); }));
    for (int step = 0; step < 24; step++) {
        int count = step == 9 ? 20000 : step < 20 ? 1000 : 5000;
        CHECK(cudaMemcpyAsync(rounds, &count, sizeof count, cudaMemcpyDefault, stream));
        by_argument<<<BLOCKS, THREADS, 0, stream>>>(data, count);
        by_memory<<<BLOCKS, THREADS, 0, stream>>>(data, rounds);
        CHECK(cudaGraphLaunch(graph, stream));
    }
    show(data, N * 4);
}

static void odd_places() {
    uint8_t *bytes = filled<uint8_t>(1001);
    bump_bytes<<<1, THREADS>>>(bytes + 3, 998);
    show(bytes, 1001);
    bump_variables<<<1, 32>>>();
    void *variable;
    CHECK(cudaGetSymbolAddress(&variable, second_variable));
    show(variable, 12);
    CHECK(cudaGetSymbolAddress(&variable, first_variable));
    show(variable, 4);
    float *data = filled(N * 16), **table = filled<float *>(1);
    CHECK(cudaMemcpy(table, &data, sizeof data, cudaMemcpyDefault));
    through_table<<<BLOCKS, THREADS>>>(table);
    cudaLaunchAttribute cluster = {cudaLaunchAttributeClusterDimension};
    cluster.val.clusterDim = {4, 1, 1};
    cudaLaunchConfig_t config = {BLOCKS, THREADS, 0, nullptr, &cluster, 1};
    CHECK(cudaLaunchKernelEx(&config, in_clusters, data));
    show(data, N * 4);
}

// A memset, two branches of one kernel with 10000 and 3 rounds, a copy, and a child graph with 5.
static void built_by_hand() {
    float *data = filled(3 * N, 1), *halves[] = {data, data + N};
    int rounds[] = {10000, 3};
    cudaStream_t stream = new_stream();
    cudaGraph_t graph;
    cudaGraphNode_t fill, branches[2], copy, child;
    cudaMemsetParams zeros = {data, 0, 0, 4, N / 2, 1};
    cudaKernelNodeParams kernel = {(void *)by_argument, BLOCKS, THREADS};
    CHECK(cudaGraphCreate(&graph, 0));
    CHECK(cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &zeros));
    void *arguments[2];
    kernel.kernelParams = arguments;
    for (int i = 0; i < 2; i++) {
        arguments[0] = &halves[i], arguments[1] = &rounds[i];
        CHECK(cudaGraphAddKernelNode(&branches[i], graph, &fill, 1, &kernel));
    }
    CHECK(cudaGraphAddMemcpyNode1D(&copy, graph, branches, 2, data + 2 * N, data + N / 2, N * 4,
                                   cudaMemcpyDefault));
    cudaGraph_t inner =
        capture(stream, [=] { by_argument<<<BLOCKS / 2, THREADS, 0, stream>>>(data + 2 * N, 5); });
    CHECK(cudaGraphAddChildGraphNode(&child, graph, &copy, 1, inner));
    cudaGraphExec_t ready = instantiate(graph);
    for (int step = 0; step < 4; step++) {
        rounds[1] = 7;
        if (step == 2)
            CHECK(cudaGraphExecKernelNodeSetParams(ready, branches[1], &kernel));
        CHECK(cudaGraphLaunch(ready, stream));
    }
    show(data, 3 * N * 4);
}

// The one allocation is most of the card, so no replay can save it.
static void no_room() {
    size_t free_bytes, total_bytes;
    CHECK(cudaMemGetInfo(&free_bytes, &total_bytes));
    float *data = filled(free_bytes / 4 / 10 * 6);
    cudaStream_t stream = new_stream();
    cudaGraphExec_t graph =
        instantiate(capture(stream, [=] { by_argument<<<BLOCKS, THREADS, 0, stream>>>(data, 9); }));
    for (int step = 0; step < 3; step++) {
        by_argument<<<BLOCKS, THREADS, 0, stream>>>(data, 2);
        CHECK(cudaGraphLaunch(graph, stream));
    }
    show(data, N * 4);
}

int main(int argc, char **argv) {
    const std::map<std::string, void (*)()> scenes = {{"uploads", uploads},
                                                      {"capture", capture_beside_launches},
                                                      {"mutual", mutual_wait},
                                                      {"printf", printing},
                                                      {"reprintf", printing_again},
                                                      {"huge", huge_vector},
                                                      {"trips", trip_counts},
                                                      {"odd", odd_places},
                                                      {"by-hand", built_by_hand},
                                                      {"no-room", no_room},
                                                      {"chase", chase}};
    auto scene = scenes.find(argc == 2 ? argv[1] : "");
    if (scene == scenes.end())
        return fprintf(stderr, "name a scene\n"), 2;
    scene->second();
}
