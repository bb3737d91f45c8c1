#pragma once

enum allocation_kind {
    ALLOCATION_DEVICE,
    ALLOCATION_MANAGED,
    ALLOCATION_SEGMENT, /* device memory in which PyTorch keeps tensors */
    ALLOCATION_TENSOR,
    ALLOCATION_KIND_COUNT
};
