#include "output/records/footprint_records.h"

#include "output/records/json.h"
#include "output/records/site_records.h"

enum {
    MOST_HOLDERS = 200 /* in `memory`; the rows by allocation have them all */
};

static void add_owner(struct record *record, const struct profile *profile,
                      const struct footprint *footprint) {
    const struct report_process *process = footprint->process;
    record_whole(record, "pid", process ? process->pid : UNKNOWN);
    record_whole(record, "rank", process ? process->rank : UNKNOWN);
    record_whole(record, "device",
                 footprint->device ? profile_device_number(profile, footprint->device) : UNKNOWN);
}

static void describe_holder(struct record *record, const struct holder *holder, int64_t all_bytes) {
    record->count = 0;
    record_site(record, holder->site);
    record_flag(record, "backward", holder->is_backward);
    record_text(record, "operator", holder->main_operator);
    record_whole(record, "bytes", holder->bytes);
    record_real(record, "share", (double)holder->bytes / all_bytes);
    record_whole(record, "count", holder->count);
    record_whole(record, "largest_bytes", holder->largest);
}

void footprints_blank_record(struct record *record) {
    describe_holder(record, &(struct holder){0}, 1);
    add_owner(record, NULL, &(struct footprint){0});
}

void footprints_write_records(const struct profile *profile, record_writer *write, FILE *out) {
    struct record record = {0};
    int64_t position = 0;
    VEC_EACH (footprint, &profile->footprints) {
        VEC_EACH (holder, &footprint->holders) {
            describe_holder(&record, holder, footprint->peak.in_use);
            add_owner(&record, profile, footprint);
            write(out, &record, position++);
        }
    }
}

static void write_holders(FILE *out, const holders *list, int64_t all_bytes) {
    struct record record = {0};
    json_start_list(out, "held");
    for (size_t i = 0; i < list->count && i < MOST_HOLDERS; i++) {
        describe_holder(&record, &list->items[i], all_bytes);
        json_write_item(out, &record, i);
    }
    fputc(']', out);
}

static void write_timeline(FILE *out, const struct footprint *footprint) {
    struct record record = {0};
    json_start_list(out, "timeline");
    VEC_EACH (level, &footprint->timeline) {
        record.count = 0;
        record_whole(&record, "start_ns", level->at_ns);
        record_whole(&record, "bytes", level->in_use);
        record_whole(&record, "reserved_bytes", level->reserved);
        json_write_item(out, &record, level - footprint->timeline.items);
    }
    fputc(']', out);
}

static void write_shortage(FILE *out, const struct shortage *shortage) {
    struct record record = {0};
    fputs(",\n\"out_of_memory\": ", out);
    if (!shortage->count) {
        fputs("null", out);
        return;
    }
    record_whole(&record, "count", shortage->count);
    record_whole(&record, "start_ns", shortage->level.at_ns);
    record_whole(&record, "bytes", shortage->bytes);
    record_whole(&record, "free_bytes", shortage->free_bytes);
    record_whole(&record, "in_use_bytes", shortage->level.in_use);
    record_whole(&record, "reserved_bytes", shortage->level.reserved);
    record_whole(&record, "other_bytes", shortage->others_bytes);
    record_call_site(&record, shortage->site);
    json_open_object(out, &record);
    write_holders(out, &shortage->holders, shortage->level.in_use);
    fputc('}', out);
}

static void write_footprint(FILE *out, const struct profile *profile,
                            const struct footprint *footprint) {
    struct record record = {0};
    add_owner(&record, profile, footprint);
    record_flag(&record, "has_tensors", footprint->has_tensors);
    record_whole(&record, "peak_bytes", footprint->peak.in_use);
    record_whole(&record, "peak_ns", footprint->peak.at_ns);
    record_whole(&record, "peak_reserved_bytes", footprint->most_reserved);
    json_open_object(out, &record);
    write_holders(out, &footprint->holders, footprint->peak.in_use);
    write_shortage(out, &footprint->shortage);
    write_timeline(out, footprint);
    fputc('}', out);
}

void json_write_memory(FILE *out, const struct profile *profile) {
    json_start_list(out, "memory");
    VEC_EACH (footprint, &profile->footprints) {
        json_start_item(out, footprint - profile->footprints.items);
        write_footprint(out, profile, footprint);
    }
    fputc(']', out);
}
