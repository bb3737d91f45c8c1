/* What to change in the program, from a report's numbers. output/advice_words.h puts it into words.
 */
#pragma once

#include "analysis/advice_item.h"

/* The list points into `profile`. After a failure there is nothing to free. */
bool advice_make(const struct profile *profile, struct advice_list *list, struct error *error);
/* What the kernel could save at best: by reaching its nearest roof, or by some advice. Or NaN. */
double advice_best_saving(const struct advice_list *list, const struct kernel_row *row);
void advice_free(struct advice_list *list);
