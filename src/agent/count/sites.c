#include "agent/count/sites.h"

#include "agent/process/session.h"
#include "base/hash.h"
#include "count/lines.h"
#include "probes/tally.h"

/* Launches with equal results share them. This bounds a kernel whose results always differ. */
enum {
    MOST_DIVISIONS = 32
};

void copy_sites_open(struct copy_sites *sites, const struct known_kernel *kernel) {
    struct error error;
    sites->kernel = kernel->id;
    if (cubin_lines_read(&kernel->match.image->cubin, kernel->layout.text, &sites->lines, &error))
        return;
    error_format(&error, "a kernel has no source lines: %s", error.message);
    session_problem(error.message, false);
}

void copy_sites_open_ptx(struct copy_sites *sites, const struct known_kernel *kernel,
                         const struct ptx_routines *ptx) {
    *sites = (struct copy_sites){kernel->id, .ptx = ptx};
}

void copy_sites_close(struct copy_sites *sites) {
    cubin_lines_clear(&sites->lines);
    map_free(&sites->told_sites);
    map_free(&sites->told_values);
}

struct division {
    VEC(struct site_value) values;
    bool lacks_memory;
};

static void add_values(void *context, uint32_t site, const struct counts *counts) {
    struct division *division = context;
    for (enum metric_id metric = 0; metric_is_stored(metric); metric++) {
        struct site_value value = {site * SASS_WORD_BYTES, metric, counts->value[metric]};
        if (value.value && metric_table[metric].level == OF_INSTRUCTION)
            division->lacks_memory |= !VEC_PUSH(&division->values, value);
    }
}

static uint32_t opcode_at(const struct copy_sites *sites, const struct sass_program *program,
                          size_t site) {
    if (sites->ptx) {
        struct ptx_span opcode = sites->ptx->statements.items[site].instruction.opcode;
        return spool_intern(session.spool, opcode.start, span_size(opcode));
    }
    struct sass_word word = program->steps[site].instruction.word;
    return session_text(program->arch->opcodes[field_get(word, FIELD_OPERATION)]->name);
}

static void tell_site(struct copy_sites *sites, const struct sass_program *program,
                      uint32_t offset) {
    if (map_find(&sites->told_sites, offset))
        return;
    map_put(&sites->told_sites, offset, 1);
    const struct cubin_lines *lines = sites->ptx ? &sites->ptx->lines : &sites->lines;
    struct spool_site record = {sites->kernel, offset,
                                opcode_at(sites, program, offset / SASS_WORD_BYTES)};
    if (lines->places.count) {
        const struct line_place *place = lines_own_place(lines, offset);
        const struct line_file *file = &lines->files.items[place ? place->file : 0];
        record.file = session_text(file->path);
        record.line = place ? place->line : 0;
        record.file_size = file->size;
    }
    SPOOL_WRITE(session.spool, SPOOL_SITE, &record);
}

void copy_sites_tell(struct copy_sites *sites, const struct probe_plan *plan,
                     const uint64_t *totals, struct spool_counts *outcome) {
    uint64_t key = hash_bytes(totals, plan->slot_count * sizeof *totals, plan->pass->id);
    const uint64_t *told = map_find(&sites->told_values, key);
    outcome->kernel = sites->kernel;
    outcome->site_values = told ? *told : 0;
    if (told || sites->divisions[plan->pass->id] == MOST_DIVISIONS)
        return;
    struct division division = {0};
    tally_sites(plan, totals, add_values, &division);
    size_t size = division.values.count * sizeof *division.values.items;
    if (size && !division.lacks_memory && size <= SPOOL_MAX_BLOB) {
        VEC_EACH (value, &division.values)
            tell_site(sites, &plan->study->program, value->offset);
        outcome->site_values = spool_intern(session.spool, division.values.items, size);
        map_put(&sites->told_values, key, outcome->site_values);
        sites->divisions[plan->pass->id]++;
    }
    VEC_FREE(&division.values);
}
