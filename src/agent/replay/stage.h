/* What replays keep for one context, beside its station, whose lock guards this too. */
#pragma once

#include "agent/count/station.h"
#include "agent/replay/snapshot.h"

/* Never freed. */
struct stage {
    struct stage *next;
    struct station *station;
    struct replay_kernels kernels;
    struct snapshot snapshot;
    uint64_t digest; /* with --verify: of what the work pass wrote */
};

/* Only in a pause. NULL if memory runs out. */
struct stage *stage_of(struct station *station);

/* Frees the snapshot and the sector map, and waits for a quiet GPU. The context must be idle. */
void stage_give_back(struct stage *stage);
