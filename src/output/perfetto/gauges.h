#pragma once

#include "output/perfetto/tracks.h"

/* Memory under each process, and the GPUs' power and clocks under the first. */
void trace_write_gauges(struct trace *trace);
