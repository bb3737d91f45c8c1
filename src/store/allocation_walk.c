#include "store/allocation_walk.h"

#include "store/cursor.h"
#include "store/words.h"

#define COLUMNS "process_id, device_id, stack_id, kind, start_ns, bytes"

struct allocation_walk {
    const struct report *report;
    allocation_visitor *visit;
    void *context;
};

static enum allocation_kind kind_named(const char *word) {
    for (enum allocation_kind kind = ALLOCATION_KIND_COUNT; kind-- > 0;)
        if (is_word(word, allocation_words[kind]))
            return kind;
    return ALLOCATION_DEVICE;
}

static void visit_row(void *context, struct cursor *row) {
    const struct allocation_walk *walk = context;
    const struct report *report = walk->report;
    struct report_allocation allocation;
    allocation.process = CURSOR_REFERENCE(row, TABLE_PROCESSES, report->processes);
    allocation.device = CURSOR_REFERENCE(row, TABLE_DEVICES, report->devices);
    allocation.stack = CURSOR_REFERENCE(row, TABLE_STACKS, report->stacks);
    allocation.kind = kind_named(cursor_text(row));
    allocation.start_ns = cursor_number(row);
    allocation.bytes = cursor_amount(row);
    allocation.time_ns = cursor_number(row);
    allocation.free_bytes = cursor_amount(row);
    if (!is_plausible_time(allocation.time_ns))
        allocation.time_ns = UNKNOWN;
    if (!row->failed && is_plausible_time(allocation.start_ns) && allocation.bytes != UNKNOWN)
        row->failed = !walk->visit(walk->context, &allocation, row->error);
}

bool report_walk_allocations(const struct report *report, allocation_visitor *visit, void *context,
                             struct error *error) {
    return cursor_walk(report->storage, COLUMNS ", time_ns, NULL", "allocations", visit_row,
                       &(struct allocation_walk){report, visit, context}, error);
}

bool report_walk_shortages(const struct report *report, allocation_visitor *visit, void *context,
                           struct error *error) {
    return cursor_walk(report->storage, COLUMNS ", NULL, free_bytes", "shortages", visit_row,
                       &(struct allocation_walk){report, visit, context}, error);
}
