/* The functions of a module to which a pointer may lead. */
#pragma once

#include "ptx/module.h"

/* One place that takes a function's address. */
struct ptx_pointee {
    const struct ptx_item *function;
    const struct ptx_item *table; /* the variable that starts out with it; NULL in code */
    size_t offset;
};

typedef VEC(struct ptx_pointee) ptx_pointees;

/* False if memory runs out. */
bool ptx_find_pointees(const struct ptx_module *module, ptx_pointees *pointees);
