/* What a kernel's code and its module say about it, and whether it can be copied at all. */
#pragma once

#include "elf/kernel.h"
#include "ptx/routines.h"
#include "sass/study.h"

struct survey {
    struct sass_study study;
    bool calls_functions; /* that were compiled separately, so nothing is known of them */
    /* It calls more than a failed assertion does. Beside an assertion, printf is taken to explain
     * it, and leaves a gap in the counts if it does run. */
    bool calls_have_effects;
    bool only_prints;                /* all those calls are of printf */
    bool is_muted;                   /* the caller's to set: the copies leave them out */
    bool may_store_constant_address; /* of a __constant__ of its module, which differs in a copy */
    bool may_round_otherwise;        /* a copy is compiled anew, and may fuse other operations */
};

/* Clear `survey` afterwards, whatever the result. The error says why the kernel is refused. */
bool survey_make(const struct cubin *cubin, const struct cubin_kernel *kernel,
                 struct survey *survey, struct error *error);
void survey_clear(struct survey *survey);

/* Whether it may wait for another kernel or the host. True if in doubt. Quicker than a survey. */
bool survey_may_wait(const struct cubin *cubin, const struct cubin_kernel *kernel);

/* Otherwise it has code that a survey cannot read: separate functions, or all. */
bool survey_sees_all_code(const struct cubin *cubin);
bool survey_is_for_debugger(const struct cubin *cubin);

/* Whether the kernel may take the address of a variable. */
bool survey_reaches_variable(const struct cubin *cubin, const struct cubin_kernel *kernel,
                             const struct survey *survey, size_t symbol);

/* The same two from PTX. Of the study, only the steering, the polling and the flags are filled. */
bool survey_ptx(const struct ptx_routines *routines, const struct cubin_kernel *kernel,
                struct survey *survey, struct error *error);
bool survey_ptx_may_wait(const struct ptx_routines *routines);

/* Why a copy's run must never do a launch's real work, or NULL. */
const char *survey_bars_standing_in(const struct survey *survey);
