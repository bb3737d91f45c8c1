/*
 * A GPU that drives a display ends any kernel after about two seconds, and its context with it.
 * There, a copy runs only if its original is known to be short enough.
 */
#pragma once

#include "agent/code/steps.h"

#define REFUSAL_WATCHDOG "its counting copy might outlast the limit of the display's watchdog"

/* In the current context. */
bool watchdog_is_on(void);

/* Whether each copy of an original that takes so long will end in time. */
bool watchdog_spares(uint64_t original_ns);

/* The longest of the chosen kernels' earlier launches in their shapes. 0 if one is unknown. */
uint64_t watchdog_longest_known(const struct submission *work);

/* In the second of two runs, by what the first has shown. */
bool watchdog_admits_again(const struct submission *work, struct error *why);
