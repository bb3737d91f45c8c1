/* The rules about PyTorch's kernels of one line: work that could be fused or skipped. */
#pragma once

#include "analysis/advice_item.h"

/* False when memory runs out. */
bool operator_advice_add(const struct profile *profile, struct advice_list *list);
