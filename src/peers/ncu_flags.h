#pragma once

#include "peers/flags.h"

/* The rows of the honoured flags. */
enum {
    /* These choose launches and metrics, and are kept in the report. */
    NCU_METRICS,
    NCU_SECTION,
    NCU_SET,
    NCU_KERNEL,
    NCU_KERNEL_REGEX,
    NCU_KERNEL_ID,
    NCU_NAME_BASE,
    NCU_SKIP,
    NCU_SKIP_BEFORE_MATCH,
    NCU_COUNT,
    NCU_FILTER_MODE,
    NCU_DEVICES,
    NCU_PROCESSES,
    NCU_NVTX_INCLUDE,
    NCU_NVTX_EXCLUDE,
    NCU_NVTX_SCOPE,

    NCU_EXPORT,
    NCU_FORCE,
    NCU_IMPORT,
    NCU_IMPORT_SOURCE,
    NCU_FROM_START,
    NCU_REPLAY,
    NCU_LOG,
    NCU_CSV,
    NCU_PAGE,
    NCU_UNITS,
    NCU_SUMMARY,
    NCU_PRINT_BASE,
    NCU_METRIC_NAME,
    NCU_DETAILS,
    NCU_ALL_DETAILS,
    NCU_DECIMALS,
    NCU_NO_EXTRA_SUFFIXES,
    NCU_QUIET,
    NCU_QUERY,
    NCU_LIST_METRICS,
    NCU_LIST_SECTIONS,
    NCU_LIST_SETS,
    NCU_LIST_OTHERS,
};

extern const struct peer ncu_peer;
