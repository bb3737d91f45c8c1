#include "ptx/placing.h"

#define NO_SLOT UINT32_MAX

static const struct pass work_on_ptx = {METRIC_PASS_WORK};

struct placer {
    struct probe_plan *plan;
    const struct ptx_instruction *instruction;
    uint32_t site;
    uint32_t block_slot, guard_slot; /* of the threads that come here; of those that run this */
    bool out_of_memory;
};

static uint32_t add_probe(struct placer *placer, enum work_probe kind, unsigned slots) {
    struct probe probe = {placer->site, placer->plan->slot_count, .kind = kind};
    placer->out_of_memory |= !VEC_PUSH(&placer->plan->probes, probe);
    placer->plan->slot_count += slots;
    return probe.slot;
}

static uint32_t slot_of_threads(struct placer *placer) {
    uint32_t *slot =
        span_size(placer->instruction->guard) ? &placer->guard_slot : &placer->block_slot;
    if (*slot == NO_SLOT)
        *slot = add_probe(placer, PROBE_COUNT, 1);
    return *slot;
}

static void add_term(struct placer *placer, enum term_kind kind, uint32_t slot, uint32_t what,
                     uint32_t amount) {
    struct term term = {kind, slot, what, amount, placer->site};
    placer->out_of_memory |= !VEC_PUSH(&placer->plan->terms, term);
}

static void place_access(struct placer *placer, const struct ptx_access *access) {
    static const struct {
        enum metric_id requested, sector, shared;
    } metrics[] = {
        [READS] = {METRIC_REQUESTED_READ, METRIC_SECTOR_READ, METRIC_SHARED_READ},
        [WRITES] = {METRIC_REQUESTED_WRITE, METRIC_SECTOR_WRITE, METRIC_SHARED_WRITE},
    };
    bool sorts = ptx_access_sorts_threads(access);
    uint32_t slot = add_probe(placer, PROBE_ACCESS, ACCESS_THREADS + (sorts ? SPACE_COUNT : 0));
    uint32_t threads = sorts ? slot + ACCESS_THREADS + SPACE_GLOBAL : slot_of_threads(placer);
    for (unsigned way = READS; way <= WRITES; way++) {
        if (!(access->directions & way))
            continue;
        add_term(placer, TERM_VALUE, slot + ACCESS_SECTORS, metrics[way].sector, SECTOR_BYTES);
        add_term(placer, TERM_VALUE, threads, metrics[way].requested, access->bytes);
        /* The compiler moves a matrix with several requests, which may share sectors. */
        if (access->matrix.element_bytes)
            add_term(placer, TERM_PARTIAL, threads, metrics[way].sector, 0);
        if (access->space == IN_GENERIC)
            add_term(placer, TERM_VALUE, slot + ACCESS_THREADS + SPACE_SHARED, metrics[way].shared,
                     access->bytes);
    }
}

static void place_instruction(struct placer *placer, const struct ptx_instruction *instruction) {
    placer->instruction = instruction;
    placer->guard_slot = NO_SLOT;
    for (unsigned i = 0; i < instruction->work_count; i++)
        add_term(placer, TERM_VALUE, slot_of_threads(placer), instruction->work[i].metric,
                 instruction->work[i].amount);
    if (ptx_may_reach_global(instruction))
        place_access(placer, &instruction->access);
    else if (instruction->role == PTX_READS_TEXTURE)
        add_term(placer, TERM_GAP, slot_of_threads(placer), ROLE_UNSEEN_READ, 0);
    else if (instruction->role == PTX_WRITES_SURFACE)
        add_term(placer, TERM_GAP, slot_of_threads(placer), ROLE_UNSEEN_WRITE, 0);
    else if (instruction->role >= PTX_BRANCHES)
        placer->block_slot = NO_SLOT;
}

bool ptx_place_probes(const struct ptx_routines *routines, const struct sass_study *study,
                      struct probe_plan *plan, struct error *error) {
    *plan = (struct probe_plan){&work_on_ptx, study, .slot_count = ENTRY_SLOT + 1};
    struct placer placer = {plan};
    VEC_EACH (routine, &routines->all) {
        placer.block_slot = routine == routines->all.items ? ENTRY_SLOT : NO_SLOT;
        for (placer.site = routine->first; placer.site < routine->end; placer.site++) {
            const struct ptx_statement *statement = &routines->statements.items[placer.site];
            if (statement->kind == PTX_LABEL)
                placer.block_slot = NO_SLOT;
            else if (statement->kind == PTX_INSTRUCTION)
                place_instruction(&placer, &statement->instruction);
        }
    }
    if (plan->slot_count > MAX_SLOTS)
        return FAIL(error, "its PTX needs more than %d slots to count in", MAX_SLOTS);
    return !placer.out_of_memory || FAIL_NO_MEMORY(error);
}

void ptx_qualify_counts(struct counts *counts) {
    counts->gaps |= GAP_FROM_PTX;
    counts_doubt(counts, METRIC_INSTRUCTIONS, VALUE_UNKNOWN);
    counts_doubt(counts, METRIC_LOCAL_READ, VALUE_UNKNOWN);
    counts_doubt(counts, METRIC_LOCAL_WRITE, VALUE_UNKNOWN);
}
