#include "ingest/feed.h"

#include "base/hash.h"

#include <string.h>

#define SEVERAL_KERNELS UINT64_MAX

static void add_kernel(struct feed *feed, const struct spool_kernel *record) {
    struct feed_kernel kernel = {.code_hash = record->code_hash,
                                 .name = record->name,
                                 .pooled_name = feed_pool_blob(feed, record->name)};
    size_t index = feed->kernels.count;
    if (!record->id || feed_kernel(feed, record->id) || !VEC_PUSH(&feed->kernels, kernel))
        return;
    map_put(&feed->kernel_by_id, record->id, index);
    map_put(&feed->kernel_by_name, record->name,
            map_find(&feed->kernel_by_name, record->name) ? SEVERAL_KERNELS : index);
}

static void add_choice(struct spool_choice *all, const struct spool_choice *record) {
    all->matched_rules |= record->matched_rules;
    all->passed |= record->passed;
    all->chosen |= record->chosen;
}

static uint64_t site_key(uint32_t kernel, uint32_t offset) {
    return (uint64_t)kernel << 32 | offset;
}

static void add_site(struct feed *feed, const struct spool_site *record) {
    struct store_writer *store = feed->recording->store;
    struct feed_kernel *kernel = feed_kernel(feed, record->kernel);
    const char *path = feed_text(feed, record->file, NULL);
    if (!kernel || !kernel->pooled_name)
        return;
    struct store_site site = {feed_kernel_row(feed, kernel), record->offset,
                              feed_text(feed, record->opcode, NULL), .line = record->line};
    if (path)
        site.file = source_files_row(&feed->recording->files, store, path, record->file_size);
    map_put(&feed->site_rows, site_key(record->kernel, record->offset),
            store_add_site(store, &site));
}

static store_id store_with_sites(struct feed *feed, const struct spool_counts *record) {
    VEC(struct store_site_counts) sites = {0};
    const struct site_value *values = (const void *)feed_text(feed, record->site_values, NULL);
    size_t count = values ? spool_blob_size(feed->reader, record->site_values) / sizeof *values : 0;
    for (const struct site_value *each = values; count--; each++) {
        const uint64_t *row = map_find(&feed->site_rows, site_key(record->kernel, each->offset));
        if (!row || each->metric >= STORED_METRIC_COUNT)
            continue;
        bool is_new = !sites.count || sites.items[sites.count - 1].site != (store_id)*row;
        if (!is_new || VEC_PUSH(&sites, (struct store_site_counts){(store_id)*row}))
            sites.items[sites.count - 1].counts.value[each->metric] = each->value;
    }
    struct store_sample sample = {record->pass, &record->counts, sites.items, sites.count};
    store_id row = store_add_sample(feed->recording->store, &sample);
    VEC_FREE(&sites);
    return row;
}

store_id feed_add_sample(struct feed *feed, const struct spool_counts *record) {
    if (record->pass >= METRIC_PASS_COUNT || (record->refusal && record->pass == METRIC_PASS_WORK))
        return 0;
    if (record->refusal)
        return store_add_refused_sample(feed->recording->store, record->pass,
                                        feed_text(feed, record->refusal, "an unknown cause"));
    uint64_t key =
        hash_bytes(&record->counts, sizeof record->counts,
                   hash_pair(site_key(record->kernel, record->site_values), record->pass));
    const uint64_t *known = map_find(&feed->sample_rows, key);
    store_id row = known ? (store_id)*known : store_with_sites(feed, record);
    map_put(&feed->sample_rows, key, row);
    return row;
}

store_id feed_kernel_row(const struct feed *feed, struct feed_kernel *kernel) {
    if (!kernel->row)
        kernel->row =
            store_add_kernel(feed->recording->store, kernel->code_hash, kernel->pooled_name->bytes);
    return kernel->row;
}

void feed_take(struct feed *feed, const struct spool_record *record) {
    if (record->type == SPOOL_PROCESS)
        feed->process = *(const struct spool_process *)record->payload;
    else if (record->type == SPOOL_BACKEND)
        feed->backend = *(const struct spool_backend *)record->payload;
    else if (record->type == SPOOL_KERNEL)
        add_kernel(feed, record->payload);
    else if (record->type == SPOOL_CHOICE)
        add_choice(&feed->recording->choice, record->payload);
    else if (record->type == SPOOL_SITE)
        add_site(feed, record->payload);
    else if (record->type == SPOOL_END)
        feed->seen.complete = true;
}

static struct feed_kernel *kernel_at(const struct feed *feed, const uint64_t *index) {
    return index && *index != SEVERAL_KERNELS ? &feed->kernels.items[*index] : NULL;
}

struct feed_kernel *feed_kernel(const struct feed *feed, uint32_t id) {
    return kernel_at(feed, map_find(&feed->kernel_by_id, id));
}

struct feed_kernel *feed_kernel_named(const struct feed *feed, uint32_t name) {
    return kernel_at(feed, map_find(&feed->kernel_by_name, name));
}

const struct pooled *feed_pool_blob(const struct feed *feed, uint32_t id) {
    return pool_add(&feed->recording->pool, spool_text(feed->reader, id),
                    spool_blob_size(feed->reader, id));
}

const char *feed_text(const struct feed *feed, uint32_t id, const char *otherwise) {
    const char *text = id ? spool_text(feed->reader, id) : NULL;
    return text ? text : otherwise;
}

bool feed_keep_launch(struct feed *feed, const struct spool_launch *launch, store_id row) {
    const struct feed_kernel *kernel = feed_kernel(feed, launch->kernel);
    struct seen_launch seen = {.code_hash = kernel ? kernel->code_hash : 0,
                               .name = kernel ? kernel->pooled_name : NULL,
                               .arguments = feed_pool_blob(feed, launch->arguments),
                               .addresses = feed_pool_blob(feed, launch->addresses),
                               .dynamic_shared = launch->dynamic_shared,
                               .order = launch->id,
                               .row = row};
    memcpy(seen.grid, launch->grid, sizeof seen.grid);
    memcpy(seen.block, launch->block, sizeof seen.block);
    bool kept = VEC_PUSH(&feed->seen.launches, seen);
    /* With a launch missing, later ones would get the wrong partners. */
    feed->recording->pool.failed |= !kept;
    return kept;
}

void feed_end(struct feed *feed, seen_run *run) {
    struct seen_process *seen = &feed->seen;
    if (seen->launches.count) {
        seen->executable = feed_pool_blob(feed, feed->process.executable);
        seen->command = feed_pool_blob(feed, feed->process.command);
        seen->start_ns = feed->process.start_ns;
        if (!VEC_PUSH(run, *seen)) {
            feed->recording->pool.failed = true;
            VEC_FREE(&seen->launches);
        }
    }
    VEC_FREE(&feed->kernels);
    map_free(&feed->kernel_by_id);
    map_free(&feed->kernel_by_name);
    map_free(&feed->site_rows);
    map_free(&feed->sample_rows);
}
