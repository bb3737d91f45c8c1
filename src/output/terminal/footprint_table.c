#include "output/site_words.h"
#include "output/terminal/parts.h"
#include "text/units.h"

#include <inttypes.h>

enum {
    TOP_HOLDERS = 20,
    TOP_HOLDERS_IN_SUMMARY = 5,
    TOP_FOOTPRINTS = 4,
};

/* Against the peak in use. */
#define CACHE_WORTH_TELLING 1.02
/* PyTorch may ask the driver for this much more than a tensor needs. */
#define SEGMENT_SLACK 64e6

#define BYTES(bytes) units_scaled(as_real(bytes), "B").text

/* Empty where the report has only the one. */
static struct units owner_of(const struct profile *profile, const struct footprint *footprint) {
    const struct report_process *process = footprint->process;
    struct units gpu = {""};
    bool has_others = false;
    VEC_EACH (other, &profile->footprints)
        has_others |= other->process != process;
    if (profile->report->devices.count > 1 && footprint->device)
        gpu = units_format(" on GPU %" PRId64, profile_device_number(profile, footprint->device));
    if (has_others && process && process->rank != UNKNOWN)
        return units_format(" of rank %" PRId64 "%s", process->rank, gpu.text);
    if (has_others && process && process->pid != UNKNOWN)
        return units_format(" of process %" PRId64 "%s", process->pid, gpu.text);
    return gpu;
}

static void add_holder(struct table *table, const struct holder *holder, int64_t all_bytes) {
    table_add(table, "%s%s", site_label(holder->site).text,
              holder->is_backward ? " (backward)" : "");
    table_add(table, "%s", BYTES(holder->bytes));
    table_add(table, "%s", units_percent((double)holder->bytes / all_bytes).text);
    table_add(table, "%s", units_count(holder->count).text);
    table_add(table, "%s", BYTES(holder->largest));
    table_add(table, "%.40s", holder->main_operator ? holder->main_operator : "");
}

static void print_holders(struct page *page, const char *title, const holders *list,
                          int64_t all_bytes, size_t top) {
    struct table table = {
        .page = page,
        .columns = {{.title = title, .left = true},
                    {.title = "Bytes"},
                    {.title = "%"},
                    {.title = "Count"},
                    {.title = "Largest", .spare = 2},
                    {.title = "Mostly from", .left = true, .when_given = true, .spare = 1}}};
    size_t shown = list->count - 1 <= top ? list->count : top;
    struct holder rest = {0};
    for (size_t i = 0; i < list->count; i++) {
        if (i < shown) {
            add_holder(&table, &list->items[i], all_bytes);
        } else {
            add_known(&rest.bytes, list->items[i].bytes);
            rest.count += list->items[i].count;
        }
    }
    if (rest.count) {
        table_add(&table, "(%zu more; see --all)", list->count - shown);
        table_add(&table, "%s", BYTES(rest.bytes));
        table_add(&table, "%s", units_percent((double)rest.bytes / all_bytes).text);
        table_add(&table, "%s", units_count(rest.count).text);
        table_end_row(&table);
    }
    table_print(&table);
}

static void print_peak(struct page *page, const struct profile *profile,
                       const struct footprint *footprint) {
    struct units total = {""}, reserved = {""}, when = units_format("at the start");
    if (footprint->device && footprint->device->memory_bytes != UNKNOWN)
        total = units_format(" of %s", BYTES(footprint->device->memory_bytes));
    if (footprint->peak.at_ns)
        when = units_format("after %s", units_time(footprint->peak.at_ns).text);
    if (footprint->most_reserved > CACHE_WORTH_TELLING * footprint->peak.in_use)
        reserved = units_format(" (%s with PyTorch's cache)", BYTES(footprint->most_reserved));
    page_print(page, "GPU memory%s peaked at %s%s %s%s.", owner_of(profile, footprint).text,
               BYTES(footprint->peak.in_use), total.text, when.text, reserved.text);
}

static void print_first_holder(struct page *page, const struct footprint *footprint) {
    const struct holder *first = footprint->holders.items;
    if (first && first->site)
        page_print(page, "  %s held %s of it%s; see --by allocation.", site_label(first->site).text,
                   BYTES(first->bytes), first->is_backward ? ", from its backward pass" : "");
}

static void print_shortage(struct page *page, const struct profile *profile,
                           const struct footprint *footprint, size_t top) {
    const struct shortage *shortage = &footprint->shortage;
    int64_t cached = (int64_t)((uint64_t)shortage->level.reserved - shortage->level.in_use);
    struct units times = {""}, left = {""};
    if (shortage->count > 1)
        times = units_format(" %s times; the last time", units_count(shortage->count).text);
    if (shortage->free_bytes != UNKNOWN)
        left = units_format(", with %s free", BYTES(shortage->free_bytes));
    fputc('\n', page->out);
    page_print(page, "Out of memory%s%s: %s asked for %s%s.", owner_of(profile, footprint).text,
               times.text, shortage->site ? site_label(shortage->site).text : "the program",
               BYTES(shortage->bytes), left.text);
    page_print(page, "  The process had %s in use.", BYTES(shortage->level.in_use));
    if (cached > 0)
        page_print(page, "  PyTorch had cached %s more, but in pieces that could not serve.%s",
                   BYTES(cached),
                   cached >= shortage->bytes
                       ? " PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True may join them."
                       : "");
    if (footprint->has_tensors && as_real(shortage->free_bytes) > shortage->bytes + SEGMENT_SLACK)
        page_print(page, "  The GPU had room, so a limit refused it, such as that of "
                         "torch.cuda.set_per_process_memory_fraction.");
    if (shortage->others_bytes > 0)
        page_print(page, "  CUDA itself and other processes held %s.",
                   BYTES(shortage->others_bytes));
    print_holders(page, "Held then by", &shortage->holders, shortage->level.in_use, top);
}

void text_memory_in_brief(struct page *page, const struct profile *profile, bool all_rows) {
    size_t count = all_rows || profile->footprints.count < TOP_FOOTPRINTS
                       ? profile->footprints.count
                       : TOP_FOOTPRINTS;
    for (size_t i = 0; i < count; i++) {
        if (!i)
            fputc('\n', page->out);
        print_peak(page, profile, &profile->footprints.items[i]);
        print_first_holder(page, &profile->footprints.items[i]);
    }
    if (count < profile->footprints.count)
        page_print(page, "  (%zu more; see --all)", profile->footprints.count - count);
    for (size_t i = 0; i < count; i++)
        if (profile->footprints.items[i].shortage.count)
            print_shortage(page, profile, &profile->footprints.items[i],
                           all_rows ? SIZE_MAX : TOP_HOLDERS_IN_SUMMARY);
}

void text_memory(struct page *page, const struct profile *profile, bool all_rows) {
    size_t top = all_rows ? SIZE_MAX : TOP_HOLDERS;
    VEC_EACH (footprint, &profile->footprints) {
        fputc('\n', page->out);
        print_peak(page, profile, footprint);
        print_holders(page, "Held at the peak by", &footprint->holders, footprint->peak.in_use,
                      top);
        if (footprint->shortage.count)
            print_shortage(page, profile, footprint, top);
    }
    if (profile->footprints.count)
        return;
    fputc('\n', page->out);
    page_print(page, "No allocation of GPU memory was recorded. Runs with --no-api, and "
                     "reports of cuprobe 0.1.0, have none.");
}
