#include "store/power_samples.h"

#include "store/cursor.h"
#include "store/words.h"

bool report_read_power(const struct report *report, report_powers *samples, struct error *error) {
    struct cursor row = cursor_open(
        report->storage,
        "SELECT device_id, start_ns, energy_mj, power_mw, limit_mw, sm_clock_khz, memory_clock_khz,"
        " throttles FROM power_samples ORDER BY device_id, start_ns",
        error);
    while (cursor_next_row(&row)) {
        struct report_power sample;
        sample.device = CURSOR_REFERENCE(&row, TABLE_DEVICES, report->devices);
        cursor_require(&row, sample.device);
        sample.start_ns = cursor_number(&row);
        sample.energy_mj = cursor_amount(&row);
        sample.power_mw = cursor_amount(&row);
        sample.limit_mw = cursor_amount(&row);
        sample.sm_clock_khz = cursor_amount(&row);
        sample.memory_clock_khz = cursor_amount(&row);
        const char *words = cursor_text(&row);
        sample.throttles =
            words ? (int64_t)words_parse(words, throttle_words, THROTTLE_COUNT) : UNKNOWN;
        if (!row.failed && is_plausible_time(sample.start_ns))
            cursor_require_memory(&row, VEC_PUSH(samples, sample));
    }
    return cursor_close(&row);
}
