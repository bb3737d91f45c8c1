/* Loads a report's call stacks, and works out what each says. */
#pragma once

#include "store/report.h"

bool stacks_load(struct report *report, struct error *error);

/* For SQL's `frames.kind` and `frames.owner`. */
extern const char *const frame_kind_names[FRAME_KIND_COUNT], *const frame_owner_names[OWNER_COUNT];
