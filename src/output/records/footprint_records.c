#include "output/records/footprint_records.h"

#include "output/holder_words.h"
#include "output/records/json.h"

enum {
    MOST_HOLDERS = 200 /* in `memory`; the rows by allocation have them all */
};

/* A record, and the room for the text that it points to. */
struct site_record {
    struct record record;
    struct site_text site;
};

static void add_site(struct site_record *row, const struct report_frame *site) {
    row->site = site_full_text(site);
    record_text(&row->record, "call_site", site ? row->site.text : NULL);
}

static void add_owner(struct record *record, const struct profile *profile,
                      const struct footprint *footprint) {
    const struct report_process *process = footprint->process;
    record_whole(record, "pid", process ? process->pid : UNKNOWN);
    record_whole(record, "rank", process ? process->rank : UNKNOWN);
    record_whole(record, "device",
                 footprint->device ? profile_device_number(profile, footprint->device) : UNKNOWN);
}

static void describe_holder(struct site_record *row, const struct holder *holder,
                            int64_t all_bytes) {
    struct record *record = &row->record;
    const struct report_frame *site = holder->site;
    record->count = 0;
    add_site(row, site);
    record_text(record, "file", site ? site->path : NULL);
    record_whole(record, "line", site ? site->line : UNKNOWN);
    record_text(record, "function", site ? site->function : NULL);
    record_flag(record, "backward", holder->is_backward);
    record_text(record, "operator", holder->main_operator);
    record_whole(record, "bytes", holder->bytes);
    record_real(record, "share", (double)holder->bytes / all_bytes);
    record_whole(record, "count", holder->count);
    record_whole(record, "largest_bytes", holder->largest);
}

void footprints_blank_record(struct record *record) {
    struct site_record row = {0};
    describe_holder(&row, &(struct holder){0}, 1);
    add_owner(&row.record, NULL, &(struct footprint){0});
    *record = row.record;
}

void footprints_write_records(const struct profile *profile, record_writer *write, FILE *out) {
    struct site_record row = {0};
    int64_t position = 0;
    VEC_EACH (footprint, &profile->footprints) {
        VEC_EACH (holder, &footprint->holders) {
            describe_holder(&row, holder, footprint->peak.in_use);
            add_owner(&row.record, profile, footprint);
            write(out, &row.record, position++);
        }
    }
}

static void write_holders(FILE *out, const holders *list, int64_t all_bytes) {
    struct site_record row = {0};
    json_start_list(out, "held");
    for (size_t i = 0; i < list->count && i < MOST_HOLDERS; i++) {
        describe_holder(&row, &list->items[i], all_bytes);
        json_write_item(out, &row.record, i);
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
    struct site_record row = {0};
    fputs(",\n\"out_of_memory\": ", out);
    if (!shortage->count) {
        fputs("null", out);
        return;
    }
    record_whole(&row.record, "count", shortage->count);
    record_whole(&row.record, "start_ns", shortage->level.at_ns);
    record_whole(&row.record, "bytes", shortage->bytes);
    record_whole(&row.record, "free_bytes", shortage->free_bytes);
    record_whole(&row.record, "in_use_bytes", shortage->level.in_use);
    record_whole(&row.record, "reserved_bytes", shortage->level.reserved);
    record_whole(&row.record, "other_bytes", shortage->others_bytes);
    add_site(&row, shortage->site);
    json_open_object(out, &row.record);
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
