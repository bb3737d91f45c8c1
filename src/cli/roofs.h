/* Gets the roofs that a report needs: from the cache, or by measuring them. */
#pragma once

#include "gpu/devices.h"
#include "ingest/recording.h"

/* For each GPU that was used. Without counts, roofs are not worth a wait. */
void roofs_add_to(struct recording *recording, bool may_measure);

/* Before a program that will still be running when its report is written. */
void roofs_fill_cache(const struct device_list *list);

/* Tells the target's agent the usable size of L2, of each GPU whose roofs are in the cache. */
void roofs_inform(struct target *target, const struct device_list *list);
