/* A fake libc10.so: the two functions through which PyTorch's allocator tells its profiler. */
#include "fakes/fake_torch.h"

int fake_torch_reports;

void torch_report_usage(void *address, int64_t size, size_t allocated, size_t reserved,
                        struct torch_place place) {
    (void)address, (void)size, (void)allocated, (void)reserved, (void)place;
    fake_torch_reports++;
}

void torch_report_shortage(int64_t size, size_t allocated, size_t reserved,
                           struct torch_place place) {
    (void)size, (void)allocated, (void)reserved, (void)place;
    fake_torch_reports++;
}
