/* A context's memory for counting: the slots and the sector map, with pinned twins on the host. */
#pragma once

#include "agent/transfers.h"
#include "count/copy.h"
#include "count/sector_map.h"
#include "cuda/driver.h"

/* Zeroed, it is closed. All GPU memory goes with its context. */
struct workspace {
    cu_address device;
    struct workspace_host *host;
    cu_function sweep, sum_rows, window_finder;
    struct transfer_log log;
    cu_stream own_stream;
    cu_event finished;
    struct sector_places places; /* `page_count` are in use */
    uint64_t page_capacity;
    struct allocations mapped; /* those that the map is to cover */
    bool maps_all;             /* and then `mapped` has the revision of the process's table */
    bool is_open, tables_are_current, marks_are_clear, map_is_whole;
};

/* These may make the driver wait for the whole context. */
bool workspace_open(struct workspace *workspace, struct error *error);
void workspace_grow_map(struct workspace *workspace);
void workspace_release_map(struct workspace *workspace);
/* Frees all its GPU memory. Copies that were made for it must not run again. */
void workspace_close(struct workspace *workspace);

/* Before a launch: a kernel with bulk copies needs room for a log. */
void workspace_expect(struct workspace *workspace, const struct sass_plan *plan);
/* Has the map cover every allocation or, short of room, `reach`. `spare` bytes could be freed. */
void workspace_cover(struct workspace *workspace, const struct allocations *reach, uint64_t spare);
/* Short of room even for `reach`, it leaves out the largest. */
void workspace_cover_only(struct workspace *workspace, const struct allocations *reach,
                          uint64_t spare);
bool workspace_map_should_grow(const struct workspace *workspace, uint64_t spare);
bool workspace_map_fits(const struct workspace *workspace);
struct probe_memory workspace_probe_memory(const struct workspace *workspace);

/* These enqueue the work before and after a copy, and never wait. One launch at a time. */
bool workspace_prepare(struct workspace *workspace, cu_stream stream, const struct sass_plan *plan,
                       struct error *error);
/* After the copy. From then on every sector that it touched has its mark in the map. */
bool workspace_finish_marks(struct workspace *workspace, cu_stream stream,
                            const struct sass_plan *plan, struct error *error);
/* After that: counts the marks, clears them and fetches the result. */
bool workspace_collect(struct workspace *workspace, cu_stream stream, const struct sass_plan *plan,
                       struct error *error);

/* NULL until the collected result has arrived. Makes no driver call. */
const struct copy_result *workspace_result(const struct workspace *workspace);
