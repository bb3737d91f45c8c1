#include "output/records/site_records.h"

#include "output/records/json.h"
#include "output/site_words.h"

#include <inttypes.h>

void record_call_site(struct record *record, const struct report_frame *frame) {
    bool has_line = frame && frame->path && frame->line != UNKNOWN;
    if (has_line)
        snprintf(record->call_site, sizeof record->call_site, "%s:%" PRId64, frame->path,
                 frame->line);
    record_text(record, "call_site", has_line ? record->call_site : NULL);
}

void record_site(struct record *record, const struct report_frame *frame) {
    record_call_site(record, frame);
    record_text(record, "file", frame ? frame->path : NULL);
    record_whole(record, "line", frame ? frame->line : UNKNOWN);
    record_text(record, "function", frame ? frame->function : NULL);
}

static void record_operators(struct record *record, const struct report_stack *stack) {
    const struct report_frame *inner = stack ? stack->inner_operator : NULL;
    const struct report_frame *outer = stack ? stack->outer_operator : NULL;
    record_text(record, "operator", inner ? inner->function : NULL);
    record_text(record, "parent_operator", outer ? outer->function : NULL);
    record_text(record, "shapes", inner ? inner->detail : NULL);
}

void record_stack(struct record *record, const struct report_stack *stack) {
    const struct report_frame *module = stack ? stack->module : NULL;
    record_call_site(record, site_of(stack));
    record_text(record, "module", module ? module->detail : NULL);
    record_text(record, "module_class", module ? module->function : NULL);
    record_operators(record, stack);
}

/* What a record's texts point into. */
struct row_texts {
    struct site_words label, source, module;
};

static const char *unless_empty(const char *text) {
    return *text ? text : NULL;
}

static void describe_place(struct record *record, const struct report_frame *frame,
                           struct row_texts *texts) {
    texts->label = site_label(frame);
    texts->source = site_source(frame);
    record_site(record, frame);
    record_text(record, "label", frame ? texts->label.text : NULL);
    record_text(record, "source", unless_empty(texts->source.text));
}

static void describe_times(struct record *record, const struct call_site *site) {
    record_whole(record, "time_ns", site->time_ns);
    record_whole(record, "kernel_ns", site->kernel_ns);
    record_whole(record, "backward_ns", site->backward_ns);
    record_whole(record, "transfer_ns", site->transfer_ns);
    record_whole(record, "launches", site->launches);
    record_whole(record, "transfers", site->transfers);
    record_whole(record, "waits", site->waits);
    record_whole(record, "wait_ns", site->wait_ns);
    record_whole(record, "idle_ns", site->idle_ns);
}

static void describe_site(struct record *record, const struct profile *profile,
                          const struct call_site *site, struct row_texts *texts) {
    record->count = 0;
    describe_place(record, site->frame, texts);
    struct call_site shown = *site;
    if (profile->is_narrowed)
        shown.transfer_ns = shown.transfers = shown.waits = shown.wait_ns = shown.idle_ns = UNKNOWN;
    describe_times(record, &shown);
    record_real(record, "time_share", as_real(site->time_ns) / profile->sites.time_ns);
    record_text(record, "main_kernel", site->main ? use_label(profile, site->main) : NULL);
    texts->module = site_module(site);
    record_text(record, "module", unless_empty(texts->module.text));
    record_operators(record, site->main ? site->main->stack : NULL);
}

static void describe_idle(struct record *record, const struct idle_row *row, int64_t device,
                          double all_ns, struct row_texts *texts) {
    record->count = 0;
    record_whole(record, "device", device);
    record_text(record, "cause", idle_cause_names[row->cause]);
    record_text(record, "title", idle_row_title(row));
    describe_place(record, row->site, texts);
    record_flag(record, "is_before", row->is_before);
    record_whole(record, "idle_ns", row->idle_ns);
    record_real(record, "idle_share", row->idle_ns / all_ns);
    record_whole(record, "repeated_ns", row->repeated_ns);
    record_whole(record, "count", row->count);
}

void sites_blank_record(struct record *record, enum grouping by) {
    static const struct profile profile;
    static struct row_texts texts;
    if (by == BY_SITE)
        describe_site(record, &profile, &(struct call_site){0}, &texts);
    else
        describe_idle(record, &(struct idle_row){0}, 0, 1, &texts);
}

void sites_write_records(const struct profile *profile, enum grouping by, record_writer *write,
                         FILE *out) {
    struct record record = {0};
    struct row_texts texts;
    for (size_t i = 0; by == BY_SITE && i < profile->sites.rows.count; i++) {
        describe_site(&record, profile, &profile->sites.rows.items[i], &texts);
        write(out, &record, i);
    }
    for (size_t i = 0; by == BY_IDLE && i < profile->idle.rows.count; i++) {
        const struct idle_row *row = &profile->idle.rows.items[i];
        int64_t device = profile_device_number(profile, row->device);
        const struct gpu_activity *gpu = &profile->activity.gpus[device];
        describe_idle(&record, row, device, gpu->span_ns - gpu->busy_ns, &texts);
        write(out, &record, i);
    }
}

static void write_pair(FILE *out, const struct site_pair *pair) {
    static const char *const names[] = {"{\"before\": ", ", \"after\": "};
    for (size_t side = 0; side < 2; side++) {
        struct record record = {0};
        struct row_texts texts;
        fputs(names[side], out);
        if (!pair->sides[side]) {
            fputs("null", out);
            continue;
        }
        describe_place(&record, pair->sides[side]->frame, &texts);
        describe_times(&record, pair->sides[side]);
        json_open_object(out, &record);
        fputc('}', out);
    }
    fputc('}', out);
}

static void record_sides(struct record *record, const int64_t ns[2]) {
    record_whole(record, "before_ns", ns[0]);
    record_whole(record, "after_ns", ns[1]);
}

void sites_write_diff(FILE *out, const struct host_diff *diff) {
    const struct {
        const char *name;
        const int64_t *ns;
    } totals[] = {{"wall", diff->wall_ns}, {"span", diff->span_ns}, {"busy", diff->busy_ns}};
    for (size_t i = 0; i < COUNT_OF(totals); i++) {
        struct record record = {0};
        record_sides(&record, totals[i].ns);
        fprintf(out, ",\n\"%s\": ", totals[i].name);
        json_open_object(out, &record);
        fputc('}', out);
    }
    json_start_list(out, "idle");
    for (size_t cause = 0, position = 0; cause < IDLE_CAUSE_COUNT; cause++) {
        struct record record = {0};
        record_text(&record, "cause", idle_cause_names[cause]);
        record_text(&record, "title", idle_cause_title(cause));
        record_sides(&record, diff->idle_ns[cause]);
        if (diff->idle_ns[cause][0] || diff->idle_ns[cause][1])
            json_write_item(out, &record, position++);
    }
    fputc(']', out);
    json_start_list(out, "sites");
    VEC_EACH (pair, &diff->sites) {
        json_start_item(out, pair - diff->sites.items);
        write_pair(out, pair);
    }
    fputc(']', out);
}
