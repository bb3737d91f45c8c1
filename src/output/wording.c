#include "output/wording.h"

#include <inttypes.h>

const char *wording_roof(enum roof_kind roof) {
    static const char *const labels[ROOF_COUNT] = {
        [ROOF_DRAM] = "DRAM",
        [ROOF_L2] = "L2",
        [ROOF_L1] = "L1",
        [ROOF_FP64] = "fp64",
        [ROOF_FP32] = "fp32",
        [ROOF_FP16] = "fp16",
        [ROOF_DP4A] = "dp4a",
        [ROOF_TENSOR_FP16_ACC16] = "fp16/16 TC",
        [ROOF_TENSOR_FP16_ACC32] = "fp16 TC",
        [ROOF_TENSOR_BF16] = "bf16 TC",
        [ROOF_TENSOR_TF32] = "tf32 TC",
        [ROOF_TENSOR_FP8_ACC16] = "fp8/16 TC",
        [ROOF_TENSOR_FP8_ACC32] = "fp8 TC",
        [ROOF_TENSOR_FP4] = "fp4 TC",
        [ROOF_TENSOR_FP64] = "fp64 TC",
        [ROOF_TENSOR_INT8] = "int8 TC",
        [ROOF_TENSOR_INT1] = "int1 TC",
    };
    return labels[roof];
}

const char *wording_roof_unit(enum roof_kind roof) {
    bool is_integer = roof == ROOF_DP4A || roof == ROOF_TENSOR_INT8 || roof == ROOF_TENSOR_INT1;
    return roof_is_memory(roof) ? "B/s" : is_integer ? "OP/s" : "FLOP/s";
}

struct units wording_roof_value(const struct report_device *device, enum roof_kind roof) {
    return units_scaled(device->roof[roof], wording_roof_unit(roof));
}

const char *wording_device(const struct report_device *device) {
    return device->name ? device->name : "Unknown GPU";
}

struct units wording_total(const struct work *work, enum metric_id figure, const char *unit) {
    double total = work_total(work, figure);
    return work_is_lower_bound(work, figure) ? units_at_least(total, unit)
                                             : units_scaled(total, unit);
}

struct units wording_launches(int64_t launches, int64_t counted, int64_t varying) {
    return units_format("%s%s%s", varying ? "~" : "", counted && counted < launches ? "*" : "",
                        units_count(launches).text);
}

struct units wording_bound(const struct verdict *verdict) {
    if (verdict->roof == ROOF_COUNT)
        return units_format("%s", verdict->bound == BOUND_NONE ? "none" : "-");
    const char *roof = wording_roof(verdict->roof);
    if (verdict->bound == BOUND_UNKNOWN || verdict->bound == BOUND_NONE)
        return units_format("%s (%s)", verdict->bound == BOUND_NONE ? "none" : "?", roof);
    return units_format("%s", roof);
}

struct units wording_share(const struct verdict *verdict) {
    static const char *const marks[] = {
        [CAUTION_NONE] = "", [CAUTION_L2_SERVED] = "^", [CAUTION_SUSPECT] = "!"};
    return units_format("%s%s", units_percent(verdict->share).text, marks[verdict->caution]);
}

struct units wording_nearest_roof(const struct verdict *verdict) {
    if (verdict->roof == ROOF_COUNT)
        return units_format("%4s", "-");
    return units_format("%4s %s", wording_share(verdict).text, wording_roof(verdict->roof));
}

struct units wording_id(int64_t number) {
    return number == UNKNOWN ? units_format("-") : units_format("%" PRId64, number);
}

struct units wording_extent(const int64_t *xyz) {
    if (!xyz || xyz[0] == UNKNOWN)
        return wording_id(UNKNOWN);
    struct units text = wording_id(xyz[0]);
    for (int axis = 1; axis < 3; axis++)
        if (xyz[axis] > 1 || xyz[2] > 1)
            text = units_format("%s,%s", text.text, wording_id(xyz[axis]).text);
    return text;
}
