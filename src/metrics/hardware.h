/* Hardware metrics: how many a run reads, and the levels of memory that the roofline shows. */
#pragma once

enum {
    MAX_METRICS = 256
};

enum memory_level {
    LEVEL_DRAM,
    LEVEL_L2,
    LEVEL_L1,
    LEVEL_COUNT
};

static inline const char *level_metric(enum memory_level level) {
    static const char *const names[] = {"dram__bytes.sum", "lts__t_bytes.sum",
                                        "l1tex__t_bytes.sum"};
    return names[level];
}

static inline const char *level_title(enum memory_level level) {
    static const char *const titles[] = {"DRAM", "L2", "L1"};
    return titles[level];
}

#define METRIC_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_."
