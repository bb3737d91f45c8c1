#include "count/survey.h"

#include "ptx/dataflow.h"
#include "ptx/polling.h"
#include "sass/architectures.h"

#include <string.h>

enum {
    ADDRESS_BANK = 4, /* the constant bank with the addresses of variables */
    SYMBOL_TYPE_TEXTURE = 10,
    SYMBOL_TYPE_SAMPLER = 12,
};

struct module_traits {
    bool has_constants, has_separate_functions, has_texture_references, launches_kernels;
};

static struct module_traits traits_of(const struct cubin *cubin) {
    struct module_traits traits = {0};
    for (size_t i = 0; i < cubin->symbol_count; i++) {
        Elf64_Sym symbol = cubin_symbol(cubin, i);
        unsigned type = ELF64_ST_TYPE(symbol.st_info);
        traits.has_texture_references |= type >= SYMBOL_TYPE_TEXTURE && type <= SYMBOL_TYPE_SAMPLER;
        traits.has_constants |= cubin_symbol_space(cubin, i) == CONSTANT_VARIABLE;
        if (type != STT_FUNC || cubin_symbol_is_kernel(cubin, i))
            continue;
        const char *name = cubin_symbol_name(cubin, i);
        traits.has_separate_functions |= cubin_symbol_is_separate_function(cubin, i);
        traits.launches_kernels |= strstr(name, "LaunchDevice") || !strcmp(name, "cudaGraphLaunch");
    }
    return traits;
}

struct imports {
    bool asserts, prints, does_more;
};

static struct imports imports_of(const struct cubin *cubin, const struct cubin_kernel *kernel) {
    struct imports imports = {0};
    for (struct attribute it = {0}; cubin_next_attribute(cubin, kernel->info, &it);) {
        for (size_t i = 0; it.id == ATTRIBUTE_IMPORTS && i < it.size / sizeof(uint32_t); i++) {
            size_t symbol = cubin_attribute_word(cubin, &it, i);
            const char *name = symbol < cubin->symbol_count ? cubin_symbol_name(cubin, symbol) : "";
            if (!strcmp(name, "__assertfail"))
                imports.asserts = true;
            else if (!strcmp(name, "vprintf"))
                imports.prints = true;
            else
                imports.does_more = true;
        }
    }
    return imports;
}

static bool callee_takes_constant_address(const struct cubin *cubin, const struct sass_arch *arch) {
    for (size_t i = 0; i < cubin->symbol_count; i++) {
        if (!cubin_symbol_is_separate_function(cubin, i))
            continue;
        Elf64_Shdr text = cubin_section(cubin, cubin_symbol(cubin, i).st_shndx);
        size_t size = cubin_section_has_bytes(&text) ? text.sh_size : 0;
        for (size_t at = 0; at + SASS_WORD_BYTES <= size; at += SASS_WORD_BYTES) {
            struct sass_word word;
            struct sass_instruction instruction;
            struct error unknown;
            memcpy(&word, cubin->bytes + text.sh_offset + at, sizeof word);
            if (sass_decode(arch, word, &instruction, &unknown) &&
                sass_takes_constant_address(arch, &instruction))
                return true;
        }
    }
    return false;
}

static struct sass_source source_of(const struct cubin_kernel *kernel) {
    return (struct sass_source){
        .code = kernel->code,
        .code_size = kernel->code_size,
        .registers = kernel->registers,
        .needs_stack = kernel->stack_bytes,
        .parameter_base = kernel->parameter_base,
        .parameter_bytes = kernel->parameter_bytes,
        .landings = kernel->landings.items,
        .landing_count = kernel->landings.count,
        .table_jumps = kernel->table_jumps.items,
        .table_jump_count = kernel->table_jumps.count,
    };
}

static bool calls_out(const struct sass_program *program) {
    for (size_t i = 0; i < program->count; i++)
        if (program->steps[i].instruction.role == ROLE_CALL_ABSOLUTE)
            return true;
    return false;
}

bool survey_may_wait(const struct cubin *cubin, const struct cubin_kernel *kernel) {
    const struct sass_arch *arch = sass_arch_find(cubin->sm);
    struct sass_source source = source_of(kernel);
    struct sass_program program = {0};
    struct error error;
    bool may_wait = !arch || !sass_program_read(arch, &source, &program, &error) ||
                    program.may_spin ||
                    (calls_out(&program) && traits_of(cubin).has_separate_functions);
    sass_program_clear(&program);
    return may_wait;
}

bool survey_sees_all_code(const struct cubin *cubin) {
    return sass_arch_find(cubin->sm) && !traits_of(cubin).has_separate_functions;
}

bool survey_is_for_debugger(const struct cubin *cubin) {
    return cubin_find_section(cubin, ".nv_debug_info_reg_sass");
}

bool survey_make(const struct cubin *cubin, const struct cubin_kernel *kernel,
                 struct survey *survey, struct error *error) {
    *survey = (struct survey){0};
    const struct sass_arch *arch = sass_arch_find(cubin->sm);
    if (!arch)
        return FAIL(error, "cuprobe cannot count sm_%u code yet, only time it", cubin->sm);
    struct module_traits traits = traits_of(cubin);
    struct imports imports = imports_of(cubin, kernel);
    struct sass_source source = source_of(kernel);
    source.needs_stack |= traits.has_separate_functions;
    source.calls_are_gaps = traits.has_separate_functions || (imports.asserts && imports.prints);
    struct sass_study *study = &survey->study;
    if (!sass_study_make(arch, &source, study, error))
        return false;
    survey->calls_functions = study->calls_out && traits.has_separate_functions;
    survey->calls_have_effects =
        survey->calls_functions || (study->calls_out && (!imports.asserts || imports.does_more));
    survey->only_prints = survey->calls_have_effects && !survey->calls_functions &&
                          imports.prints && !imports.asserts && !imports.does_more;
    survey->may_store_constant_address =
        traits.has_constants &&
        (study->steering.stores_constant_address ||
         (survey->calls_functions && callee_takes_constant_address(cubin, arch)));
    /* Both rest on state that the driver keeps with the original module. */
    if (study->uses_textures && traits.has_texture_references)
        return FAIL(error, "it uses texture references");
    if (study->calls_out && traits.launches_kernels)
        return FAIL(error, "it may launch kernels from the GPU");
    return true;
}

void survey_clear(struct survey *survey) {
    sass_study_clear(&survey->study);
}

static bool reads_address_slot(const struct sass_program *program, uint64_t offset) {
    for (size_t i = 0; i < program->count; i++) {
        const struct sass_instruction *instruction = &program->steps[i].instruction;
        if (instruction->constant.bank == ADDRESS_BANK &&
            (!instruction->constant.size ||
             offset - instruction->constant.offset < instruction->constant.size))
            return true;
    }
    return false;
}

bool survey_reaches_variable(const struct cubin *cubin, const struct cubin_kernel *kernel,
                             const struct survey *survey, size_t symbol) {
    for (size_t i = 0; i < cubin->header.e_shnum; i++) {
        Elf64_Shdr table = cubin_section(cubin, i);
        if (table.sh_type != SHT_REL && table.sh_type != SHT_RELA)
            continue;
        bool is_bank = !strcmp(cubin_section_name(cubin, table.sh_info), ".nv.constant4");
        bool is_code = table.sh_info == kernel->text ||
                       (survey->study.calls_out &&
                        cubin_section(cubin, table.sh_info).sh_flags & SHF_EXECINSTR);
        size_t size = table.sh_type == SHT_RELA ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel);
        for (size_t at = 0; at + size <= table.sh_size; at += size) {
            Elf64_Rel relocation;
            memcpy(&relocation, cubin->bytes + table.sh_offset + at, sizeof relocation);
            if (ELF64_R_SYM(relocation.r_info) == symbol &&
                (is_code ||
                 (is_bank && reads_address_slot(&survey->study.program, relocation.r_offset))))
                return true;
        }
    }
    return false;
}

bool survey_ptx(const struct ptx_routines *routines, const struct cubin_kernel *kernel,
                struct survey *survey, struct error *error) {
    struct ptx_dataflow dataflow;
    bool is_found = ptx_dataflow_find(routines, kernel, &dataflow, error);
    *survey = (struct survey){
        .study.steering = dataflow.steering,
        .calls_have_effects = routines->prints || routines->allocates,
        .only_prints = routines->prints && !routines->allocates,
        .may_store_constant_address = dataflow.steering.stores_constant_address,
        .may_round_otherwise = dataflow.may_fuse,
    };
    if (is_found && routines->has_own_pointers && dataflow.shares_function_pointers)
        return FAIL(error, "it shares pointers to functions that no table names");
    VEC_EACH (statement, &routines->statements)
        survey->study.has_unseen_writes |= statement->instruction.role == PTX_WRITES_SURFACE;
    if (!is_found || !(ptx_find_polling(routines, &survey->study.program) || FAIL_NO_MEMORY(error)))
        return false;
    /* Its copy's deeper stack could not be given back while that waits. */
    return !(routines->may_recurse && survey->study.program.may_spin) ||
           FAIL(error, "it may both recurse and poll");
}

bool survey_ptx_may_wait(const struct ptx_routines *routines) {
    struct sass_program program;
    bool may_wait = !ptx_find_polling(routines, &program) || program.may_spin;
    sass_program_clear(&program);
    return may_wait;
}

const char *survey_bars_standing_in(const struct survey *survey) {
    if (survey->is_muted)
        return "its copy leaves out its calls of printf, and could not be undone for sure";
    if (survey->may_store_constant_address)
        return "it may store the address of a __constant__, which differs in a copy";
    return survey->may_round_otherwise
               ? "a copy made from its PTX might round otherwise, and could not be undone for sure"
               : NULL;
}
