#include "ptx/printing.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Probes need `activemask`. They use nothing that sm_50 lacks. */
enum {
    LEAST_MAJOR = 6,
    LEAST_MINOR = 2,
};

#define PROBE_REGISTERS                                                                            \
    ".reg .pred %cp_runs, %cp_is, %cp_first;\n"                                                    \
    ".reg .b32 %cp_lanes, %cp_left, %cp_count, %cp_key, %cp_word;\n"                               \
    ".reg .b64 %cp_address, %cp_row, %cp_at, %cp_wide;\n"

struct printer {
    const struct ptx_copy_request *request;
    FILE *out;
    size_t probes_done;
    const struct ptx_routine *routine; /* in hand */
};

/* Finds the warp's lanes, the first of them, this SM's row of slots, and whether the guard holds.
 */
static void open_probe(const struct printer *printer, struct ptx_span guard) {
    struct slot_rows rows = slot_rows_for(printer->request->plan->slot_count);
    fputs("{\n" PROBE_REGISTERS "activemask.b32 %cp_lanes;\n"
          "mov.u32 %cp_word, %lanemask_lt;\n"
          "and.b32 %cp_word, %cp_word, %cp_lanes;\n"
          "setp.eq.u32 %cp_first, %cp_word, 0;\n"
          "mov.u32 %cp_word, %smid;\n",
          printer->out);
    fprintf(printer->out,
            "and.b32 %%cp_word, %%cp_word, %u;\n"
            "mad.wide.u32 %%cp_row, %%cp_word, %u, %#" PRIx64 ";\n",
            rows.count - 1, rows.bytes, printer->request->memory.slots);
    if (span_size(guard))
        fprintf(printer->out, "setp.eq.and.u32 %%cp_runs, 0, 0, %.*s;\n", SPAN_TEXT(guard));
    else
        fputs("setp.eq.u32 %cp_runs, 0, 0;\n", printer->out);
}

static void print_addition(const struct printer *printer, uint32_t slot) {
    fprintf(printer->out,
            "cvt.u64.u32 %%cp_wide, %%cp_count;\n"
            "setp.ne.and.u32 %%cp_is, %%cp_count, 0, %%cp_first;\n"
            "@%%cp_is red.global.add.u64 [%%cp_row+%zu], %%cp_wide;\n",
            slot * sizeof(uint64_t));
}

/* `predicate` is NULL for all lanes. */
static void print_count(const struct printer *printer, const char *predicate, uint32_t slot) {
    if (predicate)
        fprintf(printer->out, "vote.sync.ballot.b32 %%cp_left, %s, %%cp_lanes;\n", predicate);
    fprintf(printer->out, "popc.b32 %%cp_count, %s;\n", predicate ? "%cp_left" : "%cp_lanes");
    print_addition(printer, slot);
}

/* Any address has an entry, so only the marks need the guard. */
static void print_marks(const struct printer *printer, unsigned directions) {
    fprintf(printer->out,
            "bfe.u64 %%cp_at, %%cp_address, 32, %d;\n"
            "mad.lo.u64 %%cp_at, %%cp_at, 8, %#" PRIx64 ";\n"
            "ld.global.nc.u64 %%cp_at, [%%cp_at];\n"
            "cvt.u32.u64 %%cp_key, %%cp_address;\n"
            "shr.u32 %%cp_word, %%cp_key, %d;\n"
            "mad.wide.u32 %%cp_at, %%cp_word, %zu, %%cp_at;\n"
            "ld.global.nc.u64 %%cp_at, [%%cp_at+%zu];\n"
            "bfe.u32 %%cp_word, %%cp_key, %d, %d;\n"
            "mad.wide.u32 %%cp_at, %%cp_word, 1, %%cp_at;\n",
            __builtin_ctz(ROOT_ENTRIES), printer->request->memory.root, GRANULE_SHIFT,
            sizeof(struct directory_entry), offsetof(struct directory_entry, page), SECTOR_SHIFT,
            GRANULE_SHIFT - SECTOR_SHIFT);
    for (unsigned way = READS; way <= WRITES; way++)
        if (directions & way)
            fprintf(printer->out, "@%%cp_runs st.global.u8 [%%cp_at+%d], 1;\n",
                    way == READS ? 0 : PAGE_MARKS);
}

/* Each turn takes away the lanes of one sector. All lanes take the same number of turns. */
static void print_sectors(const struct printer *printer, uint32_t slot) {
    fprintf(printer->out,
            "shr.u64 %%cp_wide, %%cp_address, %d;\n"
            "cvt.u32.u64 %%cp_key, %%cp_wide;\n"
            "vote.sync.ballot.b32 %%cp_left, %%cp_runs, %%cp_lanes;\n"
            "mov.u32 %%cp_count, 0;\n"
            "$cp_turn_%u:\n"
            ".pragma \"nounroll\";\n"
            "setp.ne.u32 %%cp_is, %%cp_left, 0;\n"
            "@%%cp_is add.u32 %%cp_count, %%cp_count, 1;\n"
            "bfind.u32 %%cp_word, %%cp_left;\n"
            "shfl.sync.idx.b32 %%cp_word, %%cp_key, %%cp_word, 31, %%cp_lanes;\n"
            "setp.ne.u32 %%cp_is, %%cp_word, %%cp_key;\n"
            "vote.sync.ballot.b32 %%cp_word, %%cp_is, %%cp_lanes;\n"
            "and.b32 %%cp_left, %%cp_left, %%cp_word;\n"
            "setp.ne.u32 %%cp_is, %%cp_left, 0;\n"
            "@%%cp_is bra $cp_turn_%u;\n",
            SECTOR_SHIFT, slot, slot);
    print_addition(printer, slot);
}

/* Each lane takes its share of the matrix in the order of the lines. */
static void print_place_in_matrix(const struct printer *printer, const struct ptx_access *access) {
    const struct ptx_matrix *matrix = &access->matrix;
    if (span_size(matrix->stride))
        fprintf(printer->out, "mov.b32 %%cp_count, %.*s;\n", SPAN_TEXT(matrix->stride));
    else
        fprintf(printer->out, "mov.b32 %%cp_count, %u;\n", matrix->line_elements);
    fprintf(printer->out,
            "mov.u32 %%cp_word, %%laneid;\n"
            "mul.lo.u32 %%cp_word, %%cp_word, %u;\n"
            "div.u32 %%cp_key, %%cp_word, %u;\n"
            "rem.u32 %%cp_word, %%cp_word, %u;\n"
            "cvt.u64.u32 %%cp_wide, %%cp_word;\n"
            "mad.wide.u32 %%cp_wide, %%cp_key, %%cp_count, %%cp_wide;\n"
            "mad.lo.u64 %%cp_address, %%cp_wide, %u, %%cp_address;\n",
            access->bytes / matrix->element_bytes, matrix->line_elements, matrix->line_elements,
            matrix->element_bytes);
}

static void print_access(const struct printer *printer, const struct ptx_access *access,
                         uint32_t slot) {
    FILE *out = printer->out;
    fprintf(out, "mov.b64 %%cp_address, %.*s;\nadd.s64 %%cp_address, %%cp_address, 0%.*s;\n",
            SPAN_TEXT(access->base), SPAN_TEXT(access->offset));
    if (access->matrix.element_bytes)
        print_place_in_matrix(printer, access);
    if (access->limit.start)
        fprintf(out, "setp.ne.and.b32 %%cp_runs, %.*s, 0, %%cp_runs;\n", SPAN_TEXT(access->limit));
    if (access->space == IN_GENERIC) {
        fputs("isspacep.shared %cp_is, %cp_address;\nand.pred %cp_is, %cp_is, %cp_runs;\n", out);
        print_count(printer, "%cp_is", slot + ACCESS_THREADS + SPACE_SHARED);
        fputs("isspacep.global %cp_is, %cp_address;\nand.pred %cp_runs, %cp_runs, %cp_is;\n", out);
    }
    if (ptx_access_sorts_threads(access))
        print_count(printer, "%cp_runs", slot + ACCESS_THREADS + SPACE_GLOBAL);
    print_marks(printer, access->directions);
    print_sectors(printer, slot + ACCESS_SECTORS);
    /* A line may begin in the middle of a sector. */
    if (access->matrix.element_bytes && access->bytes == SECTOR_BYTES) {
        fprintf(out, "add.s64 %%cp_address, %%cp_address, %d;\n", SECTOR_BYTES - 1);
        print_marks(printer, access->directions);
    }
}

static void print_probes(struct printer *printer, uint32_t site) {
    const struct probe_plan *plan = printer->request->plan;
    const struct ptx_instruction *instruction =
        &printer->request->routines->statements.items[site].instruction;
    for (; printer->probes_done < plan->probes.count; printer->probes_done++) {
        const struct probe *probe = &plan->probes.items[printer->probes_done];
        if (probe->site != site)
            break;
        open_probe(printer, instruction->guard);
        if (probe->kind == PROBE_ACCESS)
            print_access(printer, &instruction->access, probe->slot);
        else
            print_count(printer, span_size(instruction->guard) ? "%cp_runs" : NULL, probe->slot);
        fputs("}\n", printer->out);
    }
}

/* 0 unless it names a variable for which the original's stands. */
static uint64_t address_of(const struct ptx_copy_request *request, struct ptx_span name) {
    const struct ptx_item *item = ptx_module_find(request->routines->module, name);
    const uint64_t *index = map_find(&request->routines->used, span_hash(name));
    return item && index && item->kind == PTX_GLOBAL ? request->variable_addresses[*index] : 0;
}

static uint64_t address_of_routine(const struct ptx_copy_request *request,
                                   const struct ptx_routine *routine) {
    return routine && request->function_addresses
               ? request->function_addresses[routine - request->routines->all.items]
               : 0;
}

/* A register takes the name of each such variable or function, in a scope of its own. Returns how
 * many are open. */
static unsigned bind_variables(const struct printer *printer, struct ptx_span operands) {
    unsigned scopes = 0;
    for (struct ptx_span name; span_size(name = token_take(&operands));) {
        const struct ptx_routines *routines = printer->request->routines;
        const struct ptx_routine *routine =
            ptx_routine_of(routines, ptx_module_find(routines->module, name));
        uint64_t address = routine ? address_of_routine(printer->request, routine)
                                   : address_of(printer->request, name);
        if (address)
            fprintf(printer->out, "{\n.reg .b64 %.*s;\nmov.b64 %.*s, %#" PRIx64 ";\n",
                    SPAN_TEXT(name), SPAN_TEXT(name), address);
        scopes += address != 0;
    }
    return scopes;
}

/* Turns the program's pointer into one to the copy's function. */
static void print_indirect_call(const struct printer *printer,
                                const struct ptx_statement *statement) {
    struct ptx_span target = ptx_call_of(&statement->instruction).target;
    FILE *out = printer->out;
    fprintf(
        out,
        "{\n.reg .pred %%cp_is;\n.reg .b64 %%cp_callee, %%cp_own;\nmov.b64 %%cp_callee, %.*s;\n",
        SPAN_TEXT(target));
    EACH_CALLEE (callee, printer->request->routines, &statement->instruction)
        if (address_of_routine(printer->request, callee))
            fprintf(out,
                    "setp.eq.u64 %%cp_is, %.*s, %#" PRIx64 ";\n"
                    "mov.u64 %%cp_own, %.*s;\n"
                    "selp.b64 %%cp_callee, %%cp_own, %%cp_callee, %%cp_is;\n",
                    SPAN_TEXT(target), address_of_routine(printer->request, callee),
                    SPAN_TEXT(callee->item->name));
    fprintf(out, "%.*s%%cp_callee%.*s;\n}\n", (int)(target.start - statement->text.start),
            statement->text.start, (int)(statement->text.end - target.end), target.end);
}

/* Code for a debugger neither fuses nor keeps memory in registers, and a program may rely on both.
 */
static const char *restraint_of(const struct ptx_instruction *instruction) {
    if (span_is_among(instruction->name, "add sub mul") && ptx_lacks_rounding(instruction))
        return ".rn";
    bool is_plain_access =
        span_is_among(instruction->name, "ld st") && instruction->access.space <= IN_SHARED &&
        !has_modifier(instruction->opcode,
                      "weak volatile relaxed acquire release mmio nc ca cg cs lu cv wb wt L1 L2");
    return is_plain_access ? ".volatile" : "";
}

static void print_instruction(struct printer *printer, uint32_t site) {
    const struct ptx_routines *routines = printer->request->routines;
    const struct ptx_statement *statement = &routines->statements.items[site];
    const struct ptx_instruction *instruction = &statement->instruction;
    bool is_call = instruction->role == PTX_CALLS;
    unsigned scopes = bind_variables(printer, is_call ? ptx_call_of(instruction).arguments
                                                      : instruction->operands);
    struct ptx_span before = {statement->text.start, instruction->name.end},
                    after = {before.end, statement->text.end};
    print_probes(printer, site);
    if (is_call && printer->request->is_muted &&
        span_is(ptx_call_of(instruction).target, "vprintf"))
        fprintf(printer->out,
                "{\n.reg .pred %%cp_is;\nsetp.ne.u32 %%cp_is, 0, 0;\n@%%cp_is %.*s;\n}\n",
                (int)(after.end - instruction->opcode.start), instruction->opcode.start);
    else if (is_call && ptx_is_indirect(routines, instruction))
        print_indirect_call(printer, statement);
    else
        fprintf(printer->out, "%.*s%s%.*s;\n", SPAN_TEXT(before),
                ptx_is_unoptimized(routines, printer->routine) ? restraint_of(instruction) : "",
                SPAN_TEXT(after));
    while (scopes--)
        fputs("}\n", printer->out);
}

static void print_statement(struct printer *printer, uint32_t site) {
    static const char *const endings[] = {
        [PTX_LABEL] = ":", [PTX_DECLARATION] = ";", [PTX_BRACE] = ""};
    const struct ptx_statement *statement = &printer->request->routines->statements.items[site];
    if (statement->kind == PTX_INSTRUCTION)
        print_instruction(printer, site);
    else
        fprintf(printer->out, "%.*s%s\n", SPAN_TEXT(statement->text), endings[statement->kind]);
}

static void print_routine(struct printer *printer, const struct ptx_routine *routine) {
    const struct ptx_item *item = routine->item;
    bool is_kernel = item->kind == PTX_KERNEL;
    printer->routine = routine;
    fprintf(printer->out, "%.*s\n", SPAN_TEXT(item->head));
    if (is_kernel && printer->request->most_registers && !has_modifier(item->head, "maxnreg"))
        fprintf(printer->out, ".maxnreg %u\n", printer->request->most_registers);
    fputs("{\n", printer->out);
    if (is_kernel) {
        open_probe(printer, (struct ptx_span){0});
        print_count(printer, NULL, ENTRY_SLOT);
        fputs("}\n", printer->out);
    }
    for (uint32_t site = routine->first; site < routine->end; site++)
        print_statement(printer, site);
    fputs("}\n", printer->out);
}

/* An initial value that names something would be an address in the copy. */
static bool names_others(const struct ptx_module *module, const struct ptx_item *item) {
    struct ptx_span rest = {item->name.end, item->head.end};
    for (struct ptx_span token; span_size(token = token_take(&rest));)
        if (ptx_module_find(module, token))
            return true;
    return false;
}

static bool print_declarations(const struct printer *printer, struct error *error) {
    const struct ptx_routines *routines = printer->request->routines;
    VEC_EACH (item, &routines->module->items) {
        if (item->kind == PTX_KERNEL || ptx_module_find(routines->module, item->name) != item ||
            !map_find(&routines->used, span_hash(item->name)) ||
            address_of(printer->request, item->name))
            continue;
        if (item->kind != PTX_FUNCTION && names_others(routines->module, item))
            return FAIL(error, "its variable %.*s holds addresses", SPAN_TEXT(item->name));
        if (item->kind != PTX_FUNCTION && item->kind != PTX_SHARED && item->linkage == PTX_EXTERNAL)
            return FAIL(error, "its variable %.*s is not in its PTX", SPAN_TEXT(item->name));
        fprintf(printer->out, "%.*s;\n", SPAN_TEXT(item->head));
    }
    return true;
}

char *ptx_print_copy(const struct ptx_copy_request *request, struct error *error) {
    const struct ptx_module *module = request->routines->module;
    char *text = NULL;
    size_t size;
    struct printer printer = {request, open_memstream(&text, &size)};
    error_format(error, "out of memory");
    if (!printer.out)
        return NULL;
    bool is_old = 10 * module->major + module->minor < 10 * LEAST_MAJOR + LEAST_MINOR;
    fprintf(printer.out, "// A counting copy.\n.version %u.%u\n.target %.*s\n.address_size 64\n",
            is_old ? LEAST_MAJOR : module->major, is_old ? LEAST_MINOR : module->minor,
            SPAN_TEXT(module->target));
    bool is_whole = print_declarations(&printer, error);
    VEC_EACH (routine, &request->routines->all)
        print_routine(&printer, routine);
    is_whole &= !ferror(printer.out);
    if (!fclose(printer.out) && is_whole)
        return text;
    free(text);
    return NULL;
}
