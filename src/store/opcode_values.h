/* How a launch's counts divide among the opcodes of its kernel. */
#pragma once

#include "store/report.h"

struct opcode_value {
    char opcode[24];
    enum metric_id metric;
    double value;
};
typedef VEC(struct opcode_value) opcode_values;

/* Of a launch with counts. Adds nothing for a metric that the report has only as a whole. */
bool opcode_values_read(const struct report *report, const struct report_launch *launch,
                        opcode_values *values, struct error *error);
