/* `nsys stats` and `nsys analyze`. */
#pragma once

#include "peers/flags.h"

peer_runner nsys_stats_run, nsys_analyze_run;

/* What `profile --stats` prints. */
bool nsys_print_usual_stats(const char *export_path, struct error *error);
