#include "ingest/recording.h"

#include "base/files.h"
#include "base/hash.h"
#include "spool/settings.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    MOST_NOTES = 32
};

void recording_warn(struct recording *recording, const char *format, ...) {
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    uint64_t hash = hash_text(text);
    if (map_find(&recording->warnings, hash))
        return;
    map_put(&recording->warnings, hash, 1);
    store_add_warning(recording->store, text);
}

void recording_note_launch(struct recording *recording, uint64_t key, const char *of_one,
                           const char *of_many, const char *rest) {
    VEC_EACH (note, &recording->notes) {
        if (note->key == key) {
            note->launches++;
            return;
        }
    }
    if (recording->notes.count < MOST_NOTES &&
        VEC_RESERVE(&recording->notes, recording->notes.count + 1))
        recording->notes.items[recording->notes.count++] =
            (struct launch_note){key, 1, text_format("launch %s %s", of_one, rest),
                                 text_format("launches %s %s", of_many, rest)};
}

void recording_give_notes(struct recording *recording) {
    VEC_EACH (note, &recording->notes) {
        const char *text = note->launches == 1 ? note->of_one : note->of_many;
        if (text)
            recording_warn(recording, "%" PRIu64 " %s", note->launches, text);
        free(note->of_one);
        free(note->of_many);
    }
    VEC_FREE(&recording->notes);
}

void recording_add_readings(struct recording *recording, store_id launch, const void *values,
                            size_t size, const char *reason) {
    size_t count = recording->hardware_metrics.count;
    if (values && size == count * sizeof(double)) {
        store_id sample = store_add_hardware_sample(
            recording->store, recording->hardware_metrics.items, values, count);
        store_set_launch_hardware(recording->store, launch, sample);
        return;
    }
    reason = reason ? reason : "its readings were damaged";
    recording_note_launch(recording, hash_text(reason),
                          "has no hardware counters:", "have no hardware counters:", reason);
}

void recording_note_time(struct recording *recording, const char *kernel, uint64_t time_ns) {
    char word[32], *list = recording->slow_kernels;
    if (!kernel || time_ns <= settings_longest_watched_ns() || !strcmp(list, ALL_KERNELS_ARE_SLOW))
        return;
    snprintf(word, sizeof word, SLOW_KERNEL_FORMAT, hash_text(kernel));
    size_t used = strlen(list), room = sizeof recording->slow_kernels - used;
    if (!strstr(list, word) && (size_t)snprintf(list + used, room, "%s", word) >= room)
        snprintf(list, sizeof recording->slow_kernels, ALL_KERNELS_ARE_SLOW);
}

void recording_free(struct recording *recording) {
    VEC_FREE(&recording->hardware_metrics);
    VEC_FREE(&recording->devices);
    VEC_FREE(&recording->metered);
    seen_run_free(&recording->timed);
    seen_run_free(&recording->counted);
    pool_free(&recording->pool);
    map_free(&recording->warnings);
    map_free(&recording->files.rows);
    debug_info_free(&recording->debug_info);
}
