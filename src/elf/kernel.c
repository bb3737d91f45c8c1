#include "elf/kernel.h"

#include "base/hash.h"

#include <string.h>

static void find_info_sections(const struct cubin *cubin, struct cubin_kernel *kernel) {
    for (size_t i = 0; i < cubin->header.e_shnum; i++) {
        Elf64_Shdr section = cubin_section(cubin, i);
        if (section.sh_type != SECTION_TYPE_INFO)
            continue;
        if (section.sh_info == kernel->text)
            kernel->info = i;
        else if (!strcmp(cubin_section_name(cubin, i), ".nv.info"))
            kernel->shared_info = i;
    }
}

static void read_shared_info(const struct cubin *cubin, struct cubin_kernel *kernel) {
    for (struct attribute it = {0}; cubin_next_attribute(cubin, kernel->shared_info, &it);) {
        if (it.size != 8 || cubin_attribute_word(cubin, &it, 0) != kernel->symbol)
            continue;
        if (it.id == ATTRIBUTE_REGISTERS) {
            kernel->registers_at = it.offset + 4;
            kernel->registers = cubin_attribute_word(cubin, &it, 1);
        } else if (it.id == ATTRIBUTE_STACK_BYTES) {
            kernel->stack_at = it.offset + 4;
            kernel->stack_bytes = cubin_attribute_word(cubin, &it, 1);
        }
    }
}

static bool read_parameter(const struct cubin *cubin, const struct attribute *attribute,
                           struct cubin_kernel *kernel) {
    uint32_t place = cubin_attribute_word(cubin, attribute, 1), ordinal = place & 0xffff;
    uint32_t packed = cubin_attribute_word(cubin, attribute, 2);
    while (kernel->parameters.count <= ordinal)
        if (!VEC_PUSH(&kernel->parameters, (struct parameter){0}))
            return false;
    uint32_t size = attribute->id == ATTRIBUTE_PARAMETER ? packed >> 18 : packed & 0xffff;
    kernel->parameters.items[ordinal] = (struct parameter){place >> 16, size};
    return true;
}

/* Each table is: the jump's offset, 0, a count, that many targets. */
static bool read_jump_tables(const struct cubin *cubin, const struct attribute *attribute,
                             struct cubin_kernel *kernel) {
    size_t words = attribute->size / 4;
    for (size_t at = 0; at + 3 <= words;) {
        uint32_t jump = cubin_attribute_word(cubin, attribute, at);
        size_t end = at + 3 + cubin_attribute_word(cubin, attribute, at + 2);
        if (end > words)
            break;
        if (!VEC_PUSH(&kernel->table_jumps, jump))
            return false;
        for (at += 3; at < end; at++)
            if (!VEC_PUSH(&kernel->landings, cubin_attribute_word(cubin, attribute, at)))
                return false;
    }
    return true;
}

static bool read_info(const struct cubin *cubin, struct cubin_kernel *kernel) {
    bool read = true;
    for (struct attribute it = {0}; read && cubin_next_attribute(cubin, kernel->info, &it);) {
        if (it.id == ATTRIBUTE_PARAMETER || it.id == ATTRIBUTE_LARGE_PARAMETER) {
            read = read_parameter(cubin, &it, kernel);
        } else if (it.id == ATTRIBUTE_JUMP_TARGETS) {
            read = read_jump_tables(cubin, &it, kernel);
        } else if (it.id == ATTRIBUTE_PARAMETER_BANK) {
            kernel->parameter_base = cubin_attribute_word(cubin, &it, 1) & 0xffff;
            kernel->parameter_bytes = cubin_attribute_word(cubin, &it, 1) >> 16;
        }
    }
    return read;
}

static bool read_inner_functions(const struct cubin *cubin, struct cubin_kernel *kernel) {
    for (size_t i = 0; i < cubin->symbol_count; i++) {
        Elf64_Sym symbol = cubin_symbol(cubin, i);
        bool inner = symbol.st_shndx == kernel->text && symbol.st_value &&
                     ELF64_ST_TYPE(symbol.st_info) == STT_FUNC;
        if (inner && !VEC_PUSH(&kernel->landings, symbol.st_value))
            return false;
    }
    return true;
}

bool cubin_kernel_read(const struct cubin *cubin, size_t symbol, struct cubin_kernel *kernel,
                       struct error *error) {
    *kernel = (struct cubin_kernel){.symbol = symbol, .text = cubin_symbol(cubin, symbol).st_shndx};
    if (!cubin_symbol_is_kernel(cubin, symbol) || cubin_symbol(cubin, symbol).st_value)
        return FAIL(error, "it does not have a code section of its own");
    Elf64_Shdr text = cubin_section(cubin, kernel->text);
    kernel->code = cubin->bytes + text.sh_offset;
    kernel->code_size = text.sh_size;
    /* Assembled kernels have their register count only here. */
    kernel->registers = text.sh_info >> SECTION_REGISTERS_SHIFT;
    find_info_sections(cubin, kernel);
    read_shared_info(cubin, kernel);
    if (!kernel->info || !kernel->registers)
        return FAIL(error, "its module does not describe it");
    if (!read_info(cubin, kernel) || !read_inner_functions(cubin, kernel))
        return FAIL_NO_MEMORY(error);
    VEC_EACH (parameter, &kernel->parameters)
        if (parameter->offset + parameter->size > kernel->parameter_bytes)
            return FAIL(error, "one of its parameters lies outside their bank");
    return true;
}

void cubin_kernel_clear(struct cubin_kernel *kernel) {
    VEC_FREE(&kernel->parameters);
    VEC_FREE(&kernel->landings);
    VEC_FREE(&kernel->table_jumps);
}

uint64_t cubin_kernel_hash(const struct cubin *cubin, size_t symbol) {
    Elf64_Shdr text = cubin_section(cubin, cubin_symbol(cubin, symbol).st_shndx);
    uint64_t hash = hash_bytes(cubin->bytes + text.sh_offset, text.sh_size, 0);
    return hash ? hash : 1;
}
