#include "peers/caveats.h"

#include "console/say.h"

#include <math.h>
#include <stdio.h>

/* Each error is the median of docs/peers.md, of the worst metric in the worse program. */
static const char *const model_words[MODEL_KIND_COUNT] = {
    [MODEL_COUNT_OF_KIN] = "from a count of nearly the same events",
    [MODEL_CYCLES] = "from the nominal clock, or from the whole SM's cycles",
    [MODEL_PIPES] = "from instructions and the pipes' nominal rates, typically within 4 points",
    [MODEL_STALLS] = "from the clocks of sampled warps, typically within 11 points",
    [MODEL_THROUGHPUT] =
        "as the busiest of the parts that cuprobe knows, typically within 14 points",
    [MODEL_DRAM_READS] = "from a simulation of cold caches, typically within 1%",
    [MODEL_DRAM_WRITES] = "from a simulation of what L2 evicts, typically within 12%",
    [MODEL_L2] = "from a simulation of L1, typically within 16%",
    [MODEL_HIT_RATE] = "from a simulation of both caches, typically within 3 points",
};

struct finding {
    enum model model;
    bool has_value, is_beyond_passes;
};

static needs passes_of(const struct counts *counts) {
    needs passes = 0;
    for (enum metric_id id = 0; metric_is_stored(id); id++)
        if (counts->certainty[id] != VALUE_UNKNOWN)
            passes |= 1U << metric_table[id].pass;
    return passes;
}

/* Returns the passes for lack of which a value is missing. */
static needs examine(const metric_list *metrics, const struct reading *reading,
                     struct finding *findings) {
    const struct counts *counts = reading->launch->counts;
    needs had = counts ? passes_of(counts) : 0, lacking = 0;
    for (size_t i = 0; i < metrics->count; i++) {
        const struct peer_metric *metric = &metrics->items[i];
        enum model model = metric_model(metric, reading);
        needs missing = metric_needs(metric) & ~had;
        bool has_value = !isnan(metric_value(metric, reading));
        findings[i].model = model ? model : findings[i].model;
        findings[i].has_value |= has_value;
        findings[i].is_beyond_passes |= !missing && !(counts && counts->gaps);
        lacking |= has_value ? 0 : missing;
    }
    return counts ? lacking : 0;
}

static void tally_lacks(struct tallies *reasons, const struct report *report,
                        const struct counts *counts, needs lacking) {
    for (enum metric_pass pass = 0; pass < METRIC_PASS_HARDWARE; pass++) {
        if (!(lacking & 1U << pass))
            continue;
        const char *why = samples_why_missing(report, counts, pass);
        tallies_add(reasons, why ? why : "the run did not collect it", (int)pass, 1);
    }
}

/* A line of names, which starts at the first. */
struct listing {
    FILE *out;
    char *text;
    size_t size;
};

static void list_name(struct listing *listing, const char *name) {
    if (listing->out)
        fputs(", ", listing->out);
    else
        listing->out = open_memstream(&listing->text, &listing->size);
    if (listing->out)
        fputs(name, listing->out);
}

static void say_listing(struct listing *listing, const char *start, const char *words) {
    if (listing->out && !fclose(listing->out))
        say("%s%s: %s", start, words, listing->text);
    free(listing->text);
}

static void say_findings(const metric_list *metrics, const struct finding *findings,
                         bool by_label) {
    struct listing modelled[MODEL_KIND_COUNT] = {0}, unrecorded = {0}, unmeasured = {0};
    for (size_t i = 0; i < metrics->count; i++) {
        const struct peer_metric *metric = &metrics->items[i];
        const char *name = by_label && metric->section ? metric->label : metric->name;
        if (findings[i].model)
            list_name(&modelled[findings[i].model], name);
        if (findings[i].has_value || metric->is_implied || metric->section)
            continue;
        if (metric->source == FROM_NOWHERE)
            list_name(&unrecorded, name);
        else if (metric->source == FROM_HARDWARE ||
                 (metric->source == FROM_COUNTER && findings[i].is_beyond_passes))
            list_name(&unmeasured, name);
    }
    for (enum model model = MODEL_NONE + 1; model < MODEL_KIND_COUNT; model++)
        say_listing(&modelled[model], "modelled (~) ", model_words[model]);
    say_listing(&unrecorded, "n/a, ", "since cuprobe does not record it");
    say_listing(&unmeasured, "n/a, ", "since only hardware counters measure it");
}

void caveats_say(const struct report *report, const launch_list *launches,
                 const metric_list *metrics, bool by_label) {
    struct finding *findings = calloc(metrics->count + 1, sizeof *findings);
    struct gauge gauge = metrics_gauge(metrics, report);
    struct tallies reasons = {0};
    for (size_t i = 0; findings && i < launches->count; i++) {
        const struct report_launch *launch = &launches->items[i];
        tally_lacks(&reasons, report, launch->counts,
                    examine(metrics, gauge_read(&gauge, launch), findings));
    }
    if (findings && launches->count)
        say_findings(metrics, findings, by_label);
    tallies_finish(&reasons);
    VEC_EACH (reason, &reasons.rows) {
        struct error message;
        error_format(&message, "%zu of %zu launches have n/a for what needs the pass %s: %s",
                     reason->count, launches->count, metric_pass_names[reason->variety],
                     reason->name);
        say_failure(&message, 0);
    }
    tallies_free(&reasons);
    gauge_free(&gauge);
    free(findings);
}
