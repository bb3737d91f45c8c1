#include "peers/layouts/events.h"

#include "base/hash.h"
#include "peers/layouts/spelling.h"

#include <math.h>
#include <string.h>

static bool keep_launch(void *context, const struct report_launch *launch, struct error *error) {
    struct report_launch kept = *launch;
    /* The two words last only for the visit. */
    kept.time_source = NULL;
    kept.counts_source = launch_is_varying(launch) ? "varying" : NULL;
    return VEC_PUSH((launch_list *)context, kept) || FAIL_NO_MEMORY(error);
}

bool launches_load(const struct report *report, launch_list *launches, struct error *error) {
    return report_walk_launches(report, LAUNCHES_IN_ORDER, keep_launch, launches, error);
}

struct loading {
    const struct profile *profile;
    enum event_table table;
    bool takes_pauses_out;
    event_list *events;
};

static bool keep_event(void *context, const struct report_event *event, struct error *error) {
    const struct loading *loading = context;
    struct report_event kept = *event;
    if (loading->table == EVENTS_TRANSFERS)
        kept.name = spell_transfer(event)->kind;
    else if (loading->takes_pauses_out)
        kept.time_ns = pauses_take_out(&loading->profile->pauses, event->process, event->start_ns,
                                       event->time_ns);
    return VEC_PUSH(loading->events, kept) || FAIL_NO_MEMORY(error);
}

static int events_by_start(const void *left, const void *right) {
    const struct report_event *a = left, *b = right;
    return a->start_ns != b->start_ns ? ORDER_OF(a->start_ns, b->start_ns)
                                      : ORDER_OF(b->time_ns, a->time_ns);
}

bool events_load(const struct profile *profile, enum event_table table, bool takes_pauses_out,
                 event_list *events, struct error *error) {
    struct loading loading = {profile, table, takes_pauses_out, events};
    bool done = report_walk_events(profile->report, table, keep_event, &loading, error);
    VEC_SORT(events, events_by_start);
    return done;
}

static int gpu_events_by_start(const void *left, const void *right) {
    const struct gpu_event *a = left, *b = right;
    return a->start_ns != b->start_ns ? ORDER_OF(a->start_ns, b->start_ns)
                                      : ORDER_OF(a->correlation, b->correlation);
}

#define PLACE_OF(event)                                                                            \
    (event)->start_ns, (event)->time_ns, (event)->context, (event)->stream, (event)->correlation,  \
        (event)->device

static bool add_if_timed(gpu_events *merged, struct gpu_event event) {
    return event.start_ns == UNKNOWN || event.time_ns == UNKNOWN || VEC_PUSH(merged, event);
}

bool gpu_events_merge(const launch_list *launches, const event_list *transfers,
                      gpu_events *merged) {
    VEC_EACH (launch, launches)
        if (!add_if_timed(merged, (struct gpu_event){launch, NULL, PLACE_OF(launch)}))
            return false;
    VEC_EACH (transfer, transfers)
        if (!add_if_timed(merged, (struct gpu_event){NULL, transfer, PLACE_OF(transfer)}))
            return false;
    VEC_SORT(merged, gpu_events_by_start);
    return true;
}

static struct tally *tally_of(struct tallies *tallies, const char *name, int variety) {
    if (!VEC_RESERVE(&tallies->rows, tallies->rows.count + 1))
        return NULL;
    ptrdiff_t position = map_position(&tallies->positions, hash_pair(hash_text(name), variety));
    if (position == (ptrdiff_t)tallies->rows.count)
        tallies->rows.items[tallies->rows.count++] =
            (struct tally){.name = strdup(name), .variety = variety};
    return position < 0 ? NULL : &tallies->rows.items[position];
}

void tallies_add(struct tallies *tallies, const char *name, int variety, int64_t value) {
    if (value == UNKNOWN)
        return;
    struct tally *row = tally_of(tallies, name ? name : "", variety);
    tallies->lacks_memory |= !row || !row->name;
    if (!row)
        return;
    row->least = row->count ? fmin(row->least, (double)value) : (double)value;
    row->most = row->count ? fmax(row->most, (double)value) : (double)value;
    row->total += (double)value;
    row->count++;
    tallies->total += (double)value;
}

static int greatest_first(const void *left, const void *right) {
    const struct tally *a = left, *b = right;
    return a->total != b->total ? ORDER_OF(b->total, a->total) : strcmp(a->name, b->name);
}

void tallies_finish(struct tallies *tallies) {
    if (tallies->lacks_memory) {
        tallies_free(tallies);
        tallies->lacks_memory = true;
    }
    VEC_SORT(&tallies->rows, greatest_first);
}

void tallies_free(struct tallies *tallies) {
    VEC_EACH (row, &tallies->rows)
        free(row->name);
    VEC_FREE(&tallies->rows);
    map_free(&tallies->positions);
    *tallies = (struct tallies){0};
}
