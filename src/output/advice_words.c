#include "output/advice_words.h"

#include "output/kernel_advice.h"
#include "output/line_advice.h"
#include "output/wording.h"

#include <math.h>
#include <stdio.h>

#define SAY(words, ...) snprintf((words)->evidence, sizeof(words)->evidence, __VA_ARGS__)
#define BYTES(amount) units_scaled((amount), "B").text

typedef void evidence_writer(struct advice_words *words, const struct advice *advice);

static void launch_bound(struct advice_words *words, const struct advice *advice) {
    double time_ns = 0, idle_ns = 0;
    VEC_EACH (stretch, &advice->gpu->launch_bound) {
        time_ns += stretch->time_ns;
        idle_ns += stretch->idle_ns;
    }
    SAY(words, "For %s of %s the GPU waited for the next of %s, which came every %s.",
        units_percent(idle_ns / time_ns).text, units_time(time_ns).text,
        units_plural(advice->launches, "launch", "launches").text,
        units_time(time_ns / advice->launches).text);
}

static struct units copy_rate(const struct large_copies *copies) {
    return units_scaled(1e9 * copies->bytes / fmax(copies->time_ns, 1), "B/s");
}

static void pageable(struct advice_words *words, const struct advice *advice) {
    const struct gpu_activity *gpu = advice->gpu;
    struct units pinned = {""};
    if (gpu->pinned.count)
        pinned = units_format("; pinned ones reached %s", copy_rate(&gpu->pinned).text);
    SAY(words, "%s moved %s in %s, at %s%s.",
        units_plural(gpu->pageable.count, "large copy", "large copies").text,
        BYTES(gpu->pageable.bytes), units_time(gpu->pageable.time_ns).text,
        copy_rate(&gpu->pageable).text, pinned.text);
}

static const struct {
    const char *id, *title, *remedy;
    evidence_writer *write_evidence;
} wordings[ADVICE_RULE_COUNT] = {
    [ADVICE_LAUNCH_BOUND] = {"launch_bound", "Launch-bound stretches",
                             "Use a CUDA graph, or fuse or enlarge the kernels; in PyTorch, batch "
                             "small operators, or try torch.compile(mode=\"reduce-overhead\").",
                             launch_bound},
    [ADVICE_PAGEABLE] = {"pageable", "Copies of pageable memory",
                         "Pin the host buffers that are copied more than once: cudaMallocHost, or "
                         "pin_memory=True with non_blocking=True.",
                         pageable},
};

struct advice_words advice_words(const struct advice *advice) {
    if (advice->rule < ADVICE_KERNEL_RULES) {
        struct kernel_wording wording = kernel_advice_wording(advice);
        struct advice_words words = {wording.id, wording.title, wording.remedy, ""};
        SAY(&words, "%s", wording.evidence.text);
        return words;
    }
    if (advice->rule >= ADVICE_DATA_LOADER) {
        struct line_wording wording = line_advice_wording(advice);
        struct advice_words words = {wording.id, wording.title, wording.remedy, ""};
        SAY(&words, "%s", wording.evidence);
        return words;
    }
    struct advice_words words = {wordings[advice->rule].id, wordings[advice->rule].title,
                                 wordings[advice->rule].remedy, ""};
    wordings[advice->rule].write_evidence(&words, advice);
    return words;
}
