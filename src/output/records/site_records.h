/* Rows by call site and by cause of idle time, as records. */
#pragma once

#include "analysis/host_diff.h"
#include "output/formats.h"
#include "output/records/record.h"

/* `call_site` alone; and with `file`, `line` and `function`. A record holds one site. */
void record_call_site(struct record *record, const struct report_frame *frame);
void record_site(struct record *record, const struct report_frame *frame);
/* What a launch's stack says. */
void record_stack(struct record *record, const struct report_stack *stack);

/* `by` is BY_SITE or BY_IDLE. */
void sites_blank_record(struct record *record, enum grouping by);
void sites_write_records(const struct profile *profile, enum grouping by, record_writer *write,
                         FILE *out);

/* The members of a diff's JSON, after another. */
void sites_write_diff(FILE *out, const struct host_diff *diff);
