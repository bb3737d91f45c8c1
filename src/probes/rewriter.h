/* Writes a kernel's copy: the old code, and after it what its pass appends. */
#pragma once

#include "probes/plan.h"
#include "probes/prober.h"

struct rewritten_code {
    struct sass_word *code;
    size_t count;
    uint32_t *new_offsets; /* for each old instruction, in bytes */
    unsigned registers, extra_stack_bytes;
};

/* Clear `rewrite` afterwards, whatever the result. */
bool rewrite_kernel_code(const struct probe_plan *plan, const struct probe_memory *memory,
                         enum register_mode mode, struct rewritten_code *rewrite,
                         struct error *error);
void rewritten_code_clear(struct rewritten_code *rewrite);

/* The rest is for a pass's `write`. */
struct rewriter {
    const struct probe_plan *plan;
    const struct sass_program *program;
    const struct probe_memory *memory;
    enum register_mode mode; /* as asked for; `scratch` has that of the probes */
    struct scratch_plan scratch;
    struct emitter out;
    uint32_t *new_offsets;
    unsigned registers;
};

struct sass_word without_reuse(struct sass_word word);
/* The first instruction, scheduled so that probes can wait for the stack pointer that it sets. */
struct sass_word rewriter_first_word(const struct rewriter *rewriter);
/* At the kernel's start: sets the uniform register that stands in for it, if there is one. */
void rewriter_find_stack(struct rewriter *rewriter);

/* Chooses what probes at `site` work with, and saves nothing. */
bool rewriter_choose(struct rewriter *rewriter, size_t site, struct prober *prober,
                     struct error *error);
/* The same, with the code that saves it and that puts it back. */
bool rewriter_borrow(struct rewriter *rewriter, size_t site, struct prober *prober,
                     struct error *error);
void rewriter_give_back(struct rewriter *rewriter, const struct prober *prober);

/* Those two around the pass's `emit`, for probes of one site. */
bool rewriter_emit_probes(struct rewriter *rewriter, const struct probe *probes, size_t count,
                          struct error *error);
