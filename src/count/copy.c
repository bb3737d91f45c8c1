#include "count/copy.h"

#include "elf/excerpt.h"
#include "elf/patch.h"
#include "probes/tally.h"

#include <inttypes.h>
#include <stdlib.h>

static uint8_t *apply(const struct copy_request *request, const struct cubin_patch *patch,
                      size_t *size, struct error *error) {
    struct cubin cubin;
    struct cubin_kernel kernel = {0};
    uint8_t *excerpt = request->keeps_other_kernels
                           ? NULL
                           : cubin_excerpt(request->cubin, request->kernel->text, size);
    bool is_cut = excerpt && cubin_open(&cubin, excerpt, *size, error) &&
                  cubin_kernel_read(&cubin, request->kernel->symbol, &kernel, error);
    uint8_t *file = is_cut ? cubin_patch(&cubin, &kernel, patch, size, error)
                           : cubin_patch(request->cubin, request->kernel, patch, size, error);
    cubin_kernel_clear(&kernel);
    free(excerpt);
    return file;
}

/* Such a call returns to the next instruction. */
static void mute(const struct sass_arch *arch, struct sass_word *word) {
    const struct opcode *opcode = arch->opcodes[field_get(*word, FIELD_OPERATION)];
    if (opcode && opcode->role == ROLE_CALL_ABSOLUTE)
        field_set(word, FIELD_GUARD, NEVER);
}

uint8_t *copy_build(const struct copy_request *request, size_t *size, struct error *error) {
    struct rewritten_code rewrite;
    uint8_t *file = NULL;
    if (rewrite_kernel_code(request->plan, &request->memory, request->mode, &rewrite, error)) {
        for (size_t i = 0; request->is_muted && i < rewrite.count; i++)
            mute(request->plan->study->program.arch, &rewrite.code[i]);
        struct cubin_patch patch = {
            .code = (const uint8_t *)rewrite.code,
            .code_size = rewrite.count * SASS_WORD_BYTES,
            .new_offsets = rewrite.new_offsets,
            .registers = rewrite.registers,
            .extra_stack_bytes = rewrite.extra_stack_bytes,
            .variable_addresses = request->variable_addresses,
        };
        file = apply(request, &patch, size, error);
    }
    rewritten_code_clear(&rewrite);
    return file;
}

static void set_unique(struct counts *counts, enum metric_id unique, enum metric_id sector,
                       uint64_t inside, uint64_t outside, bool map_is_whole) {
    /* Outside addresses share a page, so its marks are a lower bound, and so are their sectors. */
    if (counts->certainty[unique] != VALUE_UNKNOWN)
        counts->value[unique] = (inside + outside) * SECTOR_BYTES;
    if (!outside)
        return;
    counts->gaps |= map_is_whole ? GAP_OUTSIDE_ADDRESS : GAP_NO_ROOM;
    counts_doubt(counts, sector, VALUE_LOWER_BOUND);
    counts_doubt(counts, unique, map_is_whole ? VALUE_LOWER_BOUND : VALUE_UNKNOWN);
}

uint64_t *copy_totals(const struct probe_plan *plan, const struct copy_result *result,
                      uint64_t threads, struct error *error) {
    uint64_t started = result->cells[ENTRY_SLOT];
    if (started == threads || plan->pass->keeps_pace)
        return tally_solve(plan, result->cells, error);
    if (started)
        error_format(error, "its counting copy ran %" PRIu64 " threads, not %" PRIu64, started,
                     threads);
    else
        error_format(error, "the driver did not run its counting copy");
    return NULL;
}

void copy_add_marks(const struct probe_plan *plan, const struct copy_result *result,
                    bool map_is_whole, bool is_cooperative, struct counts *counts) {
    if (result->lost_transfers)
        tally_lost_transfers(plan, counts);
    struct mark_totals inside = result->inside, outside = result->outside;
    /* The barrier of a cooperative grid is one word of the driver's. */
    if (is_cooperative && outside.written == 1 && outside.read == 1) {
        inside = (struct mark_totals){inside.read + 1, inside.written + 1};
        outside = (struct mark_totals){0};
    }
    set_unique(counts, METRIC_UNIQUE_READ, METRIC_SECTOR_READ, inside.read, outside.read,
               map_is_whole);
    set_unique(counts, METRIC_UNIQUE_WRITE, METRIC_SECTOR_WRITE, inside.written, outside.written,
               map_is_whole);
}
