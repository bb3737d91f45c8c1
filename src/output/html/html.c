/*
 * One page that needs no network: the viewer, the JSON format's object with more, and the events.
 * viewer/types describes the data.
 */
#include "output/diff_formats.h"
#include "output/html/details.h"
#include "output/html/flame.h"
#include "output/html/lanes.h"
#include "output/html/range_data.h"
#include "output/records/footprint_records.h"
#include "output/records/json.h"
#include "output/records/json_power.h"
#include "output/terminal/parts.h"
#include "output/wording.h"

#include <string.h>

extern const char viewer_page[];

struct content {
    const struct profile *profile;
    lane_list *lanes;
};

/* Writes the members of a JSON object. */
typedef bool member_writer(FILE *json, const void *context, struct error *error);

/* In JSON a "<" can only lie in a string, where it could end the script element. */
static ssize_t write_escaped(void *out, const char *bytes, size_t size) {
    const char *end = bytes + size;
    for (const char *sign; (sign = memchr(bytes, '<', end - bytes)); bytes = sign + 1) {
        fwrite(bytes, 1, sign - bytes, out);
        fputs("\\u003c", out);
    }
    fwrite(bytes, 1, end - bytes, out);
    return size;
}

/* Writes the viewer, and then the object that it shows. */
static bool start_page(FILE *out, member_writer *write, const void *context, struct error *error) {
    FILE *json = fopencookie(out, "w", (cookie_io_functions_t){.write = write_escaped});
    if (!json)
        return FAIL_NO_MEMORY(error);
    fprintf(out, "%s<script type=\"application/json\" id=\"data\">{", viewer_page);
    bool done = write(json, context, error);
    fclose(json);
    fputs("}</script>\n", out);
    return done;
}

/* Runs one of the viewer's modules. This comes last, so a page that was cut short shows nothing. */
static void end_page(FILE *out, const char *module) {
    fprintf(out, "<script type=\"module\">import \"viewer/%s\";</script>\n", module);
}

static void write_roofs(FILE *json) {
    json_start_list(json, "roofs");
    for (enum roof_kind roof = 0; roof < ROOF_COUNT; roof++) {
        struct record record = {0};
        record_text(&record, "id", roof_names[roof]);
        record_text(&record, "name", wording_roof(roof));
        record_text(&record, "unit", wording_roof_unit(roof));
        record_flag(&record, "is_memory", roof_is_memory(roof));
        json_write_item(json, &record, roof);
    }
    fputc(']', json);
}

static void write_metrics(FILE *json) {
    json_start_list(json, "metric_table");
    for (enum metric_id metric = 0; metric < METRIC_COUNT; metric++) {
        struct record record = {0};
        record_text(&record, "name", metric_name(metric));
        record_text(&record, "unit", metric_table[metric].unit);
        record_text(&record, "meaning", metric_table[metric].meaning);
        record_flag(&record, "is_total", metric_is_total(metric));
        json_write_item(json, &record, metric);
    }
    fputc(']', json);
}

/* The sentences that stand under the terminal's tables, a line each. */
static bool write_notes(FILE *json, const struct profile *profile, struct error *error) {
    char *text = NULL, *rest;
    size_t size;
    struct page page = {.out = open_memstream(&text, &size), .width = SIZE_MAX};
    if (!page.out)
        return FAIL_NO_MEMORY(error);
    text_notes(&page, profile, (struct marks){0}, true);
    bool done = !fclose(page.out) && !page.out_of_memory;
    int64_t position = 0;
    json_start_list(json, "notes");
    for (char *line = done ? strtok_r(text, "\n", &rest) : NULL; line;
         line = strtok_r(NULL, "\n", &rest)) {
        struct record record = {0};
        record_text(&record, "text", line + strspn(line, " "));
        record_flag(&record, "is_detail", *line == ' ');
        json_write_item(json, &record, position++);
    }
    fputc(']', json);
    free(text);
    return done || FAIL_NO_MEMORY(error);
}

static bool write_report(FILE *json, const void *context, struct error *error) {
    const struct content *content = context;
    const struct profile *profile = content->profile;
    fputs("\"report\": ", json);
    /* The viewer has its own rows for ranges, which may have a million names. */
    struct profile brief = *profile;
    brief.events[EVENTS_RANGES] = (event_rows){0};
    if (!output_json(&brief, (struct view){.by = BY_KERNEL}, json, error))
        return false;
    write_roofs(json);
    write_metrics(json);
    return write_notes(json, profile, error) && html_write_details(json, profile, error) &&
           html_write_ranges(json, profile, error) &&
           html_write_flame(json, profile, NULL, error) &&
           lanes_gather(content->lanes, profile, json, error);
}

bool output_html(const struct profile *profile, struct view view, FILE *out, struct error *error) {
    (void)view;
    lane_list lanes = {0};
    bool done = start_page(out, write_report, &(struct content){profile, &lanes}, error) &&
                lanes_pack(&lanes, out, error);
    if (done)
        end_page(out, "report.js");
    lanes_free(&lanes);
    return done;
}

static void write_gauges(FILE *json, const char *name, const struct profile *profile) {
    fprintf(json, ",\n\"%s\": {\"gpus\": %zu", name, profile->report->devices.count);
    json_write_memory(json, profile);
    json_write_power(json, profile);
    fputc('}', json);
}

static bool write_diff(FILE *json, const void *context, struct error *error) {
    const struct diff *diff = context;
    const struct profile *before = diff->profiles[SIDE_BEFORE], *after = diff->profiles[SIDE_AFTER];
    fputs("\"diff\": ", json);
    if (!output_diff_json(diff, true, json, error))
        return false;
    write_gauges(json, "before", before);
    write_gauges(json, "after", after);
    return html_write_flame(json, after, before, error);
}

bool output_diff_html(const struct diff *diff, bool all_rows, FILE *out, struct error *error) {
    (void)all_rows;
    if (!start_page(out, write_diff, diff, error))
        return false;
    end_page(out, "diff.js");
    return true;
}
