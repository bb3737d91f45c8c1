/* What the passes after the work pass must find in the self-test's kernels. */
#pragma once

#include "gpu/known_answers.h"

/* `passes` has a bit for each that ran. The error gives the figure seen and the one expected. */
bool known_diagnosis_holds(const struct known_answer *answer, const struct counts *seen,
                           unsigned passes, struct error *error);
