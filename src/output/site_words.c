#include "output/site_words.h"

#include <inttypes.h>
#include <stdio.h>

#define WRITE(words, ...) snprintf((words).text, sizeof(words).text, __VA_ARGS__)

struct site_words site_label(const struct report_frame *frame) {
    struct site_words words = {"(unknown)"};
    const char *binary = frame && frame->binary ? basename(frame->binary) : NULL;
    if (frame && frame->path && frame->line != UNKNOWN)
        WRITE(words, "%.200s:%" PRId64, basename(frame->path), frame->line);
    else if (frame && frame->path)
        WRITE(words, "%.200s", basename(frame->path));
    else if (binary && frame->offset != UNKNOWN)
        WRITE(words, "%.200s+0x%" PRIx64, frame->function ? frame->function : binary,
              (uint64_t)frame->offset);
    return words;
}

struct site_words frame_label(const struct report_frame *frame) {
    struct site_words words;
    const char *function = frame->function ? frame->function : "(unknown)";
    if (frame->path)
        WRITE(words, "%.250s (%.250s)", function, site_label(frame).text);
    else if (frame->binary)
        WRITE(words, "%.250s (%.250s)", function, basename(frame->binary));
    else if (frame->kind == FRAME_MODULE && frame->detail)
        WRITE(words, "%.250s (%.250s)", frame->detail, function);
    else
        WRITE(words, "%s", function);
    return words;
}

struct site_words site_module(const struct call_site *site) {
    const struct report_frame *module =
        site->main && site->main->stack ? site->main->stack->module : NULL;
    if (!module)
        return (struct site_words){""};
    const char *own = module->detail,
               *other = site->other_module ? site->other_module->detail : own;
    struct site_words shared = {""};
    size_t at = 0;
    while (own && other && *own && *other && at < sizeof shared.text / 2) {
        size_t length = strcspn(own, "."), other_length = strcspn(other, ".");
        bool is_same = length == other_length && !strncmp(own, other, length);
        at += snprintf(shared.text + at, sizeof shared.text - at, "%s%.*s", at ? "." : "",
                       is_same ? (int)length : 1, is_same ? own : "*");
        own += length + (own[length] == '.');
        other += other_length + (other[other_length] == '.');
    }
    struct report_frame general = *module;
    general.detail = own && other && !*own && !*other ? shared.text : NULL;
    return frame_label(&general);
}

struct site_words site_source(const struct report_frame *frame) {
    struct site_words words = {""};
    const struct report_file *file = frame ? frame->file : NULL;
    if (!file || frame->line < 1 || (size_t)frame->line > file->line_starts.count)
        return words;
    const char *start = file->line_starts.items[frame->line - 1];
    start += strspn(start, " \t");
    WRITE(words, "%.*s", (int)strcspn(start, "\r\n"), start);
    return words;
}

const char *use_label(const struct profile *profile, const struct stack_use *use) {
    return use->kernel ? profile_names(profile, use->kernel)->short_name : use->transfer;
}

const char *idle_cause_title(enum idle_cause cause) {
    static const char *const titles[IDLE_CAUSE_COUNT] = {
        [IDLE_HOST_WORK] = "Host work",
        [IDLE_SYNCHRONISATION] = "Synchronisation",
        [IDLE_BLOCKING_COPY] = "Blocking copy",
        [IDLE_ALLOCATION] = "Allocation",
        [IDLE_COMPILATION] = "Compiling or loading",
        [IDLE_LAUNCH_RATE] = "Launch rate",
        [IDLE_OTHER_RANK] = "Another rank",
        [IDLE_QUEUED] = "Between queued work",
        [IDLE_CUPROBE] = "cuprobe's pauses",
        [IDLE_UNKNOWN] = "Unknown",
    };
    return titles[cause];
}

const char *idle_row_title(const struct idle_row *row) {
    static const char *const titles[ERRAND_KIND_COUNT] = {[ERRAND_DATA_LOADER] = "Data loader",
                                                          [ERRAND_COMPILER] = "Compiling",
                                                          [ERRAND_AUTOGRAD] = "Autograd",
                                                          [ERRAND_OPTIMIZER] = "Optimiser"};
    return titles[row->errand] ? titles[row->errand] : idle_cause_title(row->cause);
}
