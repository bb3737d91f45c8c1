/* Tells on stderr which of the values shown are modelled, and why others are missing. */
#pragma once

#include "peers/layouts/events.h"
#include "peers/layouts/metric_list.h"

/* `by_label`: rows of sections go by their labels. */
void caveats_say(const struct report *report, const launch_list *launches,
                 const metric_list *metrics, bool by_label);
