/* What the fakes of PyTorch's two libraries export. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct torch_place {
    int8_t type, index;
};

#pragma GCC visibility push(default)
extern int fake_torch_reports;

void torch_report_usage(
    void *address, int64_t size, size_t allocated, size_t reserved,
    struct torch_place place) __asm__("_ZN3c1027reportMemoryUsageToProfilerEPvlmmNS_6DeviceE");
void torch_report_shortage(
    int64_t size, size_t allocated, size_t reserved,
    struct torch_place place) __asm__("_ZN3c1027reportOutOfMemoryToProfilerElmmNS_6DeviceE");

/* The tensor's number, or -1 if the GPU is out of memory. The thread needs a context on GPU 0. */
int tensor_new(int bytes);
void tensor_free(int number);
#pragma GCC visibility pop
