#include "metrics/table.h"

#include <sys/param.h>

const char *const metric_pass_names[] = {[METRIC_PASS_WORK] = "work",
                                         [METRIC_PASS_OCCUPANCY] = "occupancy",
                                         [METRIC_PASS_INSTRUCTIONS] = "instructions",
                                         [METRIC_PASS_BANKS] = "banks",
                                         [METRIC_PASS_CLOCK] = "clock",
                                         [METRIC_PASS_CACHE] = "cache",
                                         [METRIC_PASS_HARDWARE] = "hardware"};
const char *const metric_origin_names[] = {[ORIGIN_EXACT] = "exact",
                                           [ORIGIN_MEASURED] = "measured",
                                           [ORIGIN_MODELLED] = "modelled",
                                           [ORIGIN_HARDWARE] = "hardware"};
const char *const metric_level_names[] = {[OF_INSTRUCTION] = "instruction", [OF_LAUNCH] = "launch"};

// clang-format off
#define STEADY true
#define UNSTEADY false
#define ONCE(id) {METRIC_##id, 1}
#define TWICE(id) {METRIC_##id, 2}
#define TIMES(weight, id) {METRIC_##id, weight}
#define LESS(id) {METRIC_##id, -1}
#define RATIO(a, b) .form = FORM_RATIO, .dividend = METRIC_##a, .divisor = METRIC_##b
#define RATE(total) .form = FORM_RATE, .dividend = METRIC_##total
#define SUM(...) .form = FORM_SUM, .terms = (const struct metric_term[]){__VA_ARGS__, {0}}

const struct metric_definition metric_table[] = {
#define STORED(id, name, unit, pass, origin, level, steadiness, meaning) \
    [METRIC_##id] = {name, unit, meaning, METRIC_PASS_##pass, ORIGIN_##origin, OF_##level, steadiness},
#define DERIVED(id, name, unit, formula, meaning) [METRIC_##id] = {name, unit, meaning, formula},
#include "metrics/table.def"
#undef STORED
#undef DERIVED
};

#define STORED(id, ...) _Static_assert(METRIC_##id < (int)STORED_METRIC_COUNT, "stored rows come first");
#define DERIVED(...)
#include "metrics/table.def"
// clang-format on

// NOLINTNEXTLINE(misc-no-recursion): no formula leads back to itself
enum metric_level metric_level_of(enum metric_id id) {
    const struct metric_definition *metric = &metric_table[id];
    bool is_of_launch = metric->level == OF_LAUNCH || metric->form == FORM_RATE;
    if (metric->form == FORM_RATIO)
        is_of_launch = metric_level_of(metric->dividend) == OF_LAUNCH ||
                       metric_level_of(metric->divisor) == OF_LAUNCH;
    for (const struct metric_term *term = metric->terms; term && term->weight; term++)
        is_of_launch |= metric_level_of(term->metric) == OF_LAUNCH;
    return is_of_launch ? OF_LAUNCH : OF_INSTRUCTION;
}

// NOLINTNEXTLINE(misc-no-recursion): no formula leads back to itself
enum metric_origin metric_origin_of(enum metric_id id) {
    const struct metric_definition *metric = &metric_table[id];
    enum metric_origin origin = metric->form == FORM_RATE ? ORIGIN_MEASURED : metric->origin;
    if (metric->form == FORM_RATIO)
        origin = MAX(metric_origin_of(metric->dividend), metric_origin_of(metric->divisor));
    for (const struct metric_term *term = metric->terms; term && term->weight; term++)
        origin = MAX(origin, metric_origin_of(term->metric));
    return origin;
}
