#include "cli/roofs.h"

#include "cli/commands.h"
#include "gpu/roofs.h"
#include "run/signals.h"
#include "spool/settings.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static bool measure_roofs(const struct device *device, struct roofs *roofs, struct error *error) {
    if (!signals_interruption()) {
        say("measuring the roofs of the %s, once for this GPU and driver", device->name);
        if (roofs_measure(device, roofs, error))
            return true;
    }
    return signals_interruption() ? FAIL(error, "cuprobe was interrupted") : false;
}

void roofs_add_to(struct recording *recording, bool may_measure) {
    VEC_EACH (used, &recording->devices) {
        struct roofs roofs;
        struct error error;
        if (roofs_read_cache(&used->device, &roofs) ||
            (may_measure && measure_roofs(&used->device, &roofs, &error)))
            store_set_roofs(recording->store, used->row, &roofs);
        else if (may_measure)
            recording_warn(recording, "the roofs of the %s could not be measured: %s",
                           used->device.name, error.message);
    }
}

void roofs_fill_cache(const struct device_list *list) {
    for (const struct device *each = list->devices; each < list->devices + list->count; each++) {
        struct roofs roofs;
        struct error error;
        if (!roofs_read_cache(each, &roofs) && !measure_roofs(each, &roofs, &error))
            say("the roofs of the %s could not be measured: %s", each->name, error.message);
    }
}

void roofs_inform(struct target *target, const struct device_list *list) {
    size_t length = 0, size = sizeof target->usable_l2;
    for (const struct device *each = list->devices; each < list->devices + list->count; each++) {
        struct roofs roofs;
        char entry[64];
        if (!roofs_read_cache(each, &roofs) || !roofs.usable_l2_bytes)
            continue;
        snprintf(entry, sizeof entry, USABLE_L2_KEY "%" PRIu64, 10 * each->major + each->minor,
                 each->l2_bytes, roofs.usable_l2_bytes);
        if (length + strlen(entry) < size)
            length += snprintf(target->usable_l2 + length, size - length, "%s", entry);
    }
}
