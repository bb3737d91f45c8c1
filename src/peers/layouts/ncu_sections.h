/* ncu's sections and sets. */
#pragma once

#include "peers/layouts/metric_list.h"

enum ncu_set {
    SET_BASIC = 1 << 0,
    SET_ROOFLINE = 1 << 1,
    SET_DETAILED = 1 << 2,
    SET_FULL = 1 << 3,
    SET_SOURCE = 1 << 4,
};

struct ncu_section {
    const char *identifier, *title;
    unsigned sets;
    const struct section_row *rows;
};

/* From 0, in the order of the page; NULL past the last. */
const struct ncu_section *ncu_section_at(size_t position);

/* Adds its rows, once. False when memory runs out. */
bool ncu_section_add(const metric_list *catalogue, const struct ncu_section *section,
                     metric_list *metrics);
