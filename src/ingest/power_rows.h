/* Turns the readings of the power meter into rows of the report. */
#pragma once

#include "ingest/recording.h"

/* Has the meter read this GPU from now on. */
void power_rows_watch(struct recording *recording, const struct used_device *device);
/* Stops the meter. `origin_ns` is the program's start. */
void power_rows_store(struct recording *recording, uint64_t origin_ns);
