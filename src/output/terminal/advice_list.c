/* A paragraph for each rule that holds, on its largest case; the others are only named. */
#include "output/advice_words.h"
#include "output/kernel_advice.h"
#include "output/site_words.h"
#include "output/terminal/parts.h"
#include "output/terminal/site_table.h"
#include "text/units.h"

#include <inttypes.h>

enum {
    TOP_OTHERS = 3
};

/* NULL for advice that is only about a line, or about the only GPU. */
static const char *subject_of(const struct profile *profile, const struct advice *advice,
                              struct units *room) {
    if (advice->row)
        return advice->row->names->short_name;
    *room = units_format("GPU %" PRId64, profile_device_number(profile, advice->device));
    return advice->device && profile->report->devices.count > 1 ? room->text : NULL;
}

/* For a kernel, its call site matters only if nothing can be changed inside it. */
static struct site_words call_site_of(const struct advice *advice) {
    struct site_words words = {""};
    if (advice->call_site && (!advice->row || advice->is_for_caller))
        snprintf(words.text, sizeof words.text, "%s %.400s",
                 advice->row                               ? ", from"
                 : advice->idle && advice->idle->is_before ? " before"
                                                           : " at",
                 site_label(advice->call_site).text);
    return words;
}

static struct sentences where(const struct advice *advice) {
    return advice->spot.heat ? sentences_format(" at %s", place_in_words(&advice->spot.place).text)
                             : (struct sentences){""};
}

static void print_case(struct page *page, const struct profile *profile,
                       const struct advice *advice) {
    struct advice_words words = advice_words(advice);
    struct units room;
    const char *subject = subject_of(profile, advice, &room);
    struct site_words site = call_site_of(advice), source = site_source(advice->call_site);
    page_print(page, "%s%s%s%s%s (about %s at stake)", words.title, subject ? ": " : "",
               subject ? subject : "", where(advice).text, site.text,
               units_time(advice->stake_ns).text);
    if (*site.text && *source.text)
        page_print_line(page, "  > %s", source.text);
    page_print(page, "  %s", words.evidence);
    page_print(page, "  %s", words.remedy);
}

static void print_others(struct page *page, const struct profile *profile,
                         const struct advice_list *list, const struct advice *first) {
    size_t others = 0;
    struct units room;
    VEC_EACH (advice, &list->items) {
        if (advice <= first || advice->rule != first->rule || others++ >= TOP_OTHERS)
            continue;
        const char *subject = subject_of(profile, advice, &room);
        page_print(page, "  Likewise%s%s%s%s (%s).", subject ? " " : "", subject ? subject : "",
                   where(advice).text, call_site_of(advice).text,
                   units_time(advice->stake_ns).text);
    }
    if (others > TOP_OTHERS)
        page_print(page, "  (%zu more; see --all)", others - TOP_OTHERS);
}

static void print_advice(struct page *page, const struct profile *profile,
                         const struct advice_list *list, bool all_rows) {
    bool told[ADVICE_RULE_COUNT] = {false};
    if (list->items.count)
        fputs("\nAdvice\n", page->out);
    VEC_EACH (advice, &list->items) {
        if (all_rows || !told[advice->rule])
            print_case(page, profile, advice);
        if (!all_rows && !told[advice->rule])
            print_others(page, profile, list, advice);
        told[advice->rule] = true;
    }
}

static void print_busy_share(struct page *page, const char *name, const struct gpu_activity *gpu) {
    double own_ns = gpu->span_ns - gpu->paused_ns;
    if (activity_is_mostly_paused(gpu))
        page_print(page,
                   "%s mostly waited for counting; `cuprobe trace` shows how busy it is without.",
                   name);
    else
        page_print(page, "%s was busy for %s of the %s from its first work to its last%s.", name,
                   units_percent(gpu->busy_ns / own_ns).text, units_time(own_ns).text,
                   gpu->paused_ns ? ", without cuprobe's pauses" : "");
}

static void print_activity(struct page *page, const struct profile *profile) {
    const struct activity *activity = &profile->activity;
    bool started = false;
    for (size_t i = 0; i < activity->gpu_count; i++) {
        if (!activity->gpus[i].busy_ns)
            continue;
        if (!started)
            fputc('\n', page->out);
        started = true;
        print_busy_share(page,
                         activity->gpu_count > 1 ? units_format("GPU %zu", i).text : "The GPU",
                         &activity->gpus[i]);
        text_idle_causes(page, profile, i);
    }
}

bool text_advice(struct page *page, const struct profile *profile, bool all_rows,
                 struct error *error) {
    struct advice_list list;
    if (!advice_make(profile, &list, error))
        return false;
    if (!profile->is_narrowed)
        print_activity(page, profile);
    print_advice(page, profile, &list, all_rows);
    advice_free(&list);
    return true;
}
