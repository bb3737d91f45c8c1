#include "probes/trampolines.h"

static void open_trampoline(struct rewriter *rewriter, size_t site) {
    struct sass_word *code = rewriter->out.code.items;
    struct sass_word branch = make_branch(rewriter->out.arch, site, rewriter->out.code.count);
    field_set(&branch, FIELD_WAIT_MASK, field_get(code[site], FIELD_WAIT_MASK));
    code[site] = branch;
    if (site > 0)
        code[site - 1] = without_reuse(code[site - 1]);
}

static void emit_displaced(struct rewriter *rewriter, size_t site, struct sass_word word) {
    const struct sass_instruction *instruction =
        &rewriter->plan->study->program.steps[site].instruction;
    size_t place = rewriter->out.code.count;
    if (instruction->has_jump)
        word = aim_branch(rewriter->out.arch, word, place,
                          (int64_t)site + 1 + instruction->jump / SASS_WORD_BYTES);
    rewriter->new_offsets[site] = place * SASS_WORD_BYTES;
    emit_word(&rewriter->out, without_reuse(word));
}

static void close_trampoline(struct emitter *out, size_t site) {
    emit_word(out, make_branch(out->arch, out->code.count, site + 1));
}

/* Unlike the others, this probe follows its instruction, which gives it a stack. */
static bool emit_entry(struct rewriter *rewriter, struct error *error) {
    const struct sass_step *first = &rewriter->plan->study->program.steps[0];
    if (!first->movable || sass_has_own_probe(first) ||
        (rewriter->plan->probes.count && !rewriter->plan->probes.items[0].site))
        return FAIL(error, "its first instruction cannot be moved");
    open_trampoline(rewriter, 0);
    emit_displaced(rewriter, 0, rewriter_first_word(rewriter));
    rewriter_find_stack(rewriter);
    struct prober prober;
    if (!rewriter_borrow(rewriter, 0, &prober, error))
        return false;
    emit_count(&prober, ALWAYS, ENTRY_SLOT);
    rewriter_give_back(rewriter, &prober);
    close_trampoline(&rewriter->out, 0);
    return true;
}

static bool emit_trampolines(struct rewriter *rewriter, struct error *error) {
    const struct probe *probes = rewriter->plan->probes.items;
    size_t count = rewriter->plan->probes.count;
    for (size_t first = 0, end = 0; first < count; first = end) {
        size_t site = probes[first].site;
        while (end < count && probes[end].site == site)
            end++;
        open_trampoline(rewriter, site);
        if (!rewriter_emit_probes(rewriter, probes + first, end - first, error))
            return false;
        emit_displaced(rewriter, site, rewriter->plan->study->program.steps[site].instruction.word);
        close_trampoline(&rewriter->out, site);
    }
    return true;
}

bool trampolines_write(struct rewriter *rewriter, struct error *error) {
    return emit_entry(rewriter, error) && emit_trampolines(rewriter, error);
}
