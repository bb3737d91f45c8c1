/* Sorts events into lanes. What many have in common, such as a name and a shape, is their kind. */
#include "output/html/lanes.h"

#include "base/hash.h"
#include "base/map.h"
#include "output/records/figures.h"
#include "output/records/json.h"
#include "output/site_words.h"

struct gathering {
    const struct profile *profile;
    FILE *json;
    lane_list *lanes;
    struct map lane_positions, kind_positions, row_positions;
    enum event_table table; /* the one being walked */
};

static int64_t process_number(const struct gathering *gathering,
                              const struct report_process *process) {
    return process ? process - gathering->profile->report->processes.items : UNKNOWN;
}

static int64_t within_limit(int64_t number) {
    return number >= 0 && number < LANE_NUMBER_LIMIT ? number : UNKNOWN;
}

static bool add(struct gathering *gathering, struct lane_key key, struct lane_event event,
                struct error *error) {
    if (event.start_ns <= -LANE_NUMBER_LIMIT || event.start_ns >= LANE_NUMBER_LIMIT) {
        key = (struct lane_key){LANE_UNPLACED, UNKNOWN, UNKNOWN, UNKNOWN};
        event.start_ns = 0;
    }
    event.time_ns = within_limit(event.time_ns);
    event.correlation = within_limit(event.correlation);
    lane_list *lanes = gathering->lanes;
    ptrdiff_t lane = map_position(&gathering->lane_positions, hash_bytes(&key, sizeof key, 0));
    return (event.kind >= 0 && lane >= 0 &&
            ((size_t)lane < lanes->count || VEC_PUSH(lanes, (struct lane){.key = key})) &&
            VEC_PUSH(&lanes->items[lane].events, event)) ||
           FAIL_NO_MEMORY(error);
}

/* Finds the kind that `traits` identify. True if it is new, and so has yet to be written. */
static bool find_kind(struct gathering *gathering, const uint64_t *traits, size_t size,
                      int64_t *kind) {
    int64_t next = gathering->kind_positions.count;
    *kind = map_position(&gathering->kind_positions, hash_bytes(traits, size, 0));
    return *kind == next;
}

static uint64_t row_key(const struct report_kernel *kernel, const struct report_device *device) {
    return hash_pair((uintptr_t)kernel, (uintptr_t)device);
}

static uint64_t text_key(const char *text) {
    return text ? hash_text(text) : 0;
}

static void write_launch_kind(struct gathering *gathering, const struct report_launch *launch,
                              int64_t row, int64_t kind) {
    struct record record = {0};
    record_text(&record, "type", "launch");
    record_whole(&record, "kernel", row);
    record_sources(&record, launch);
    record_text(&record, "reason", launch->reason);
    record_flag(&record, "in_graph", launch->graph != UNKNOWN);
    struct site_words site = site_label(site_of(launch->stack));
    record_text(&record, "site", site_of(launch->stack) ? site.text : NULL);
    record_grid(&record, launch->shape);
    record_one_launch(&record, launch->counts);
    json_write_item(gathering->json, &record, kind);
}

static bool add_launch(void *context, const struct report_launch *launch, struct error *error) {
    struct gathering *gathering = context;
    const uint64_t *row =
        map_find(&gathering->row_positions, row_key(launch->kernel, launch->device));
    if (!row)
        return FAIL(error, "the report changed while it was read");
    const uint64_t traits[] = {*row,
                               (uintptr_t)launch->shape,
                               (uintptr_t)launch->counts,
                               (uintptr_t)launch->reason,
                               launch->graph == UNKNOWN,
                               launch->time_ns == UNKNOWN ? 1 : text_key(launch->time_source),
                               text_key(launch->counts_source),
                               (uintptr_t)site_of(launch->stack)};
    struct lane_event event = {0, launch->start_ns, launch->time_ns, launch->correlation};
    if (find_kind(gathering, traits, sizeof traits, &event.kind))
        write_launch_kind(gathering, launch, *row, event.kind);
    struct lane_key key = {LANE_STREAM, process_number(gathering, launch->process),
                           profile_device_number(gathering->profile, launch->device),
                           launch->stream};
    return add(gathering, key, event, error);
}

static int64_t named_kind(struct gathering *gathering, const char *type,
                          const struct report_event *event) {
    const uint64_t traits[] = {(uintptr_t)type,         text_key(event->name),
                               text_key(event->detail), event->bytes,
                               event->is_mark,          (uintptr_t)site_of(event->stack)};
    int64_t kind;
    if (find_kind(gathering, traits, sizeof traits, &kind)) {
        struct record record = {0};
        record_text(&record, "type", type);
        record_text(&record, "name", event->name);
        if (event->detail)
            record_text(&record, "detail", event->detail);
        if (event->bytes != UNKNOWN)
            record_whole(&record, "bytes", event->bytes);
        struct site_words site = site_label(site_of(event->stack));
        if (site_of(event->stack))
            record_text(&record, "site", site.text);
        if (event->is_mark)
            record_flag(&record, "is_mark", true);
        json_write_item(gathering->json, &record, kind);
    }
    return kind;
}

static bool add_event(void *context, const struct report_event *event, struct error *error) {
    static const struct {
        const char *kind;
        enum lane_type lane;
    } types[EVENT_TABLE_COUNT] = {[EVENTS_TRANSFERS] = {"transfer", LANE_STREAM},
                                  [EVENTS_CALLS] = {"call", LANE_CALLS},
                                  [EVENTS_RANGES] = {"range", LANE_RANGES}};
    struct gathering *gathering = context;
    enum lane_type lane = types[gathering->table].lane;
    struct lane_key key = {lane, process_number(gathering, event->process),
                           profile_device_number(gathering->profile, event->device),
                           lane == LANE_STREAM ? event->stream : event->thread};
    int64_t kind = named_kind(gathering, types[gathering->table].kind, event);
    return add(gathering, key,
               (struct lane_event){kind, event->start_ns, event->time_ns, event->correlation},
               error);
}

static bool add_pause(void *context, const struct report_event *span, struct error *error) {
    static const struct report_event pause = {.name = "Paused for counting", .bytes = UNKNOWN};
    struct gathering *gathering = context;
    struct lane_key key = {LANE_PAUSES, process_number(gathering, span->process), UNKNOWN, UNKNOWN};
    int64_t kind = named_kind(gathering, "pause", &pause);
    return add(gathering, key, (struct lane_event){kind, span->start_ns, span->time_ns, UNKNOWN},
               error);
}

static bool add_gap(struct gathering *gathering, const struct idle_gap *gap, struct error *error) {
    const struct profile *profile = gathering->profile;
    const struct idle_row *row = &profile->idle.rows.items[gap->row];
    const uint64_t traits[] = {(uintptr_t)row};
    struct lane_event event = {0, gap->start_ns, gap->time_ns, UNKNOWN};
    if (find_kind(gathering, traits, sizeof traits, &event.kind)) {
        struct record record = {0};
        record_text(&record, "type", "idle");
        record_whole(&record, "row", gap->row);
        json_write_item(gathering->json, &record, event.kind);
    }
    struct lane_key key = {LANE_IDLE, UNKNOWN, profile_device_number(profile, row->device),
                           UNKNOWN};
    return add(gathering, key, event, error);
}

static bool walk_all(struct gathering *gathering, struct error *error) {
    const struct report *report = gathering->profile->report;
    VEC_EACH (row, &gathering->profile->kernels)
        if (map_position(&gathering->row_positions, row_key(row->kernel, row->device)) < 0)
            return FAIL_NO_MEMORY(error);
    if (!report_walk_launches(report, LAUNCHES_UNSORTED, add_launch, gathering, error))
        return false;
    for (gathering->table = 0; gathering->table < EVENT_TABLE_COUNT; gathering->table++)
        if (!report_walk_events(report, gathering->table, add_event, gathering, error))
            return false;
    VEC_EACH (gap, &gathering->profile->idle.gaps)
        if (!add_gap(gathering, gap, error))
            return false;
    return report_walk_pauses(report, add_pause, gathering, error);
}

/* Each GPU's streams and gaps, then each process's threads. */
static int compare_lanes(const void *left, const void *right) {
    const struct lane_key *a = left, *b = right;
    int order = ORDER_OF(b->type <= LANE_IDLE, a->type <= LANE_IDLE);
    order = order ? order : ORDER_OF(a->device, b->device);
    order = order ? order : ORDER_OF(a->type == LANE_IDLE, b->type == LANE_IDLE);
    order = order ? order : ORDER_OF(a->process, b->process);
    order = order ? order : ORDER_OF(a->number, b->number);
    return order ? order : ORDER_OF(a->type, b->type);
}

static int compare_events(const void *left, const void *right) {
    const struct lane_event *a = left, *b = right;
    int order = ORDER_OF(a->start_ns, b->start_ns);
    order = order ? order : ORDER_OF(b->time_ns, a->time_ns);
    order = order ? order : ORDER_OF(a->kind, b->kind);
    return order ? order : ORDER_OF(a->correlation, b->correlation);
}

static void write_lane(FILE *json, const struct lane *lane, int64_t position) {
    static const char *const types[] = {
        [LANE_STREAM] = "stream", [LANE_IDLE] = "idle",   [LANE_PAUSES] = "pauses",
        [LANE_RANGES] = "ranges", [LANE_CALLS] = "calls", [LANE_UNPLACED] = "unplaced"};
    struct record record = {0};
    record_text(&record, "type", types[lane->key.type]);
    record_whole(&record, "process", lane->key.process);
    record_whole(&record, "device", lane->key.device);
    record_whole(&record, "number", lane->key.number);
    record_whole(&record, "count", lane->events.count);
    json_write_item(json, &record, position);
}

bool lanes_gather(lane_list *lanes, const struct profile *profile, FILE *json,
                  struct error *error) {
    struct gathering gathering = {.profile = profile, .json = json, .lanes = lanes};
    fputs(",\n\"timeline\": {\"kinds\": [", json);
    bool done = walk_all(&gathering, error);
    map_free(&gathering.lane_positions);
    map_free(&gathering.kind_positions);
    map_free(&gathering.row_positions);
    if (!done)
        return false;
    fputc(']', json);
    json_start_list(json, "lanes");
    VEC_SORT(lanes, compare_lanes);
    VEC_EACH (lane, lanes) {
        VEC_SORT(&lane->events, compare_events);
        write_lane(json, lane, lane - lanes->items);
    }
    fputs("]}", json);
    return true;
}

void lanes_free(lane_list *lanes) {
    VEC_EACH (lane, lanes)
        VEC_FREE(&lane->events);
    VEC_FREE(lanes);
}
