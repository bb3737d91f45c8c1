/* Where in its code a kernel has the fault that a rule of advice is about. */
#pragma once

#include "analysis/advice_rules.h"
#include "analysis/hot_spots.h"

/* NULL for a rule about no one place. */
heat_rule *advice_heat(enum advice_rule rule);
