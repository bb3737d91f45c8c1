/* A fake libc10_cuda.so. Each tensor has a segment of whole MiB, which is cached when it is freed.
 */
#include "base/vec.h"
#include "fakes/fake_cuda.h"
#include "fakes/fake_torch.h"

enum {
    GRAIN = 1 << 20
};

static const struct torch_place gpu = {1, 0};
static struct segment {
    cu_address address;
    size_t bytes, used;
} segments[256];
static size_t allocated, reserved;

static void empty_cache(void) {
    for (struct segment *each = segments; each < segments + COUNT_OF(segments); each++) {
        if (each->bytes && !each->used && cuMemFree_v2(each->address) == CU_OK) {
            reserved -= each->bytes;
            each->bytes = 0;
        }
    }
}

static struct segment *find_unused(size_t bytes) {
    for (struct segment *each = segments; each < segments + COUNT_OF(segments); each++)
        if (each->bytes == bytes && !each->used)
            return each;
    return NULL;
}

static struct segment *reserve(size_t bytes) {
    struct segment *segment = find_unused(0);
    if (!segment || cuMemAlloc_v2(&segment->address, bytes))
        return NULL;
    reserved += segment->bytes = bytes;
    return segment;
}

int tensor_new(int bytes) {
    size_t rounded = ((size_t)bytes + GRAIN - 1) / GRAIN * GRAIN;
    struct segment *segment = find_unused(rounded);
    if (!segment && !(segment = reserve(rounded))) {
        empty_cache();
        segment = reserve(rounded);
    }
    if (!segment) {
        torch_report_shortage(bytes, allocated, reserved, gpu);
        return -1;
    }
    allocated += segment->used = bytes;
    torch_report_usage((void *)(uintptr_t)segment->address, bytes, allocated, reserved, gpu);
    return (int)(segment - segments);
}

void tensor_free(int number) {
    struct segment *segment = &segments[number];
    int64_t bytes = (int64_t)segment->used;
    allocated -= bytes;
    segment->used = 0;
    torch_report_usage((void *)(uintptr_t)segment->address, -bytes, allocated, reserved, gpu);
}
