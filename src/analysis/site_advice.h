/* The rules about lines of the program: what keeps the GPU waiting, and operator_advice.h's. */
#pragma once

#include "analysis/advice_item.h"

/* Also gives the advice that is in the list already its call sites. False when memory runs out. */
bool site_advice_add(const struct profile *profile, struct advice_list *list);
