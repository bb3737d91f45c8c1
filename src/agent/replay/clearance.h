/* Settles, before anything runs, whether copies may do the work and undo it unnoticed. */
#pragma once

#include "agent/count/station.h"

struct clearance {
    const char *obstacle; /* to undoing it, or NULL */
    bool may_stand_in;
    bool moves_pages;          /* of managed memory, so its time is like no other launch's */
    bool is_sure_to_be_undone; /* even without a copy's marks */
};

/* Plans the copies, and fills the station's reach. False if none may run at all. */
bool clearance_find(struct station *station, const struct submission *work,
                    struct clearance *clearance, struct error *why);
