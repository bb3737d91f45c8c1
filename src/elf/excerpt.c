#include "elf/excerpt.h"

#include <stdlib.h>
#include <string.h>

enum {
    SECTION_TYPE_CALLS = SHT_LOPROC + 1,
    SECTION_TYPE_PROTOTYPES = SHT_LOPROC + 2,
    SECTION_TYPE_RELOCATION_ACTIONS = SHT_LOPROC + 0x0b,
    SECTION_TYPE_COMPATIBILITY = SHT_LOPROC + 0x86,
    MOST_ALIGNMENT = 1024,
};

struct excerpt {
    const struct cubin *old;
    uint16_t *new_index; /* by old index; 0 if the section is left out */
    size_t section_count, size;
    uint8_t *file;
    Elf64_Shdr *sections; /* by new index */
};

static bool is_code(const Elf64_Shdr *section) {
    return section->sh_flags & SHF_EXECINSTR;
}

static bool belongs_to_a_section(const Elf64_Shdr *section) {
    return section->sh_info && !is_code(section) && section->sh_type != SHT_SYMTAB;
}

/* The longest chain: relocations of a constant bank of a kernel's code. */
static bool is_needed(const struct cubin *cubin, size_t index, size_t text) {
    for (int depth = 0; depth < 3; depth++) {
        Elf64_Shdr section = cubin_section(cubin, index);
        const char *name = cubin_section_name(cubin, index);
        if (is_code(&section))
            return index == text;
        if (!strncmp(name, ".debug_", 7) || !strncmp(name, ".nv_debug_", 10))
            return false;
        if (!belongs_to_a_section(&section))
            break;
        index = section.sh_info;
    }
    return true;
}

static bool is_understood(const Elf64_Shdr *section) {
    uint32_t type = section->sh_type;
    return section->sh_addralign <= MOST_ALIGNMENT &&
           (type <= SECTION_TYPE_PROTOTYPES || type == SECTION_TYPE_RELOCATION_ACTIONS ||
            type == SECTION_TYPE_COMPATIBILITY);
}

static size_t index_in(const struct excerpt *excerpt, size_t old_index) {
    return old_index < excerpt->old->header.e_shnum ? excerpt->new_index[old_index] : 0;
}

static bool drops_symbol(const struct excerpt *excerpt, size_t symbol) {
    size_t section = cubin_symbol(excerpt->old, symbol).st_shndx;
    return section && section < SHN_LORESERVE && !index_in(excerpt, section);
}

static bool refers_to_dropped(const struct excerpt *excerpt, const Elf64_Shdr *table) {
    if (table->sh_type != SHT_REL && table->sh_type != SHT_RELA)
        return false;
    size_t step = table->sh_type == SHT_RELA ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel);
    for (size_t at = 0; at + step <= table->sh_size; at += step) {
        Elf64_Rel relocation;
        memcpy(&relocation, excerpt->old->bytes + table->sh_offset + at, sizeof relocation);
        if (drops_symbol(excerpt, ELF64_R_SYM(relocation.r_info)))
            return true;
    }
    return false;
}

/* A call through a pointer can reach such a function with nothing in the file to show it. */
static bool has_separate_functions(const struct cubin *cubin) {
    for (size_t i = 0; i < cubin->symbol_count; i++)
        if (cubin_symbol_is_separate_function(cubin, i))
            return true;
    return false;
}

static bool choose_sections(struct excerpt *excerpt, size_t text) {
    const struct cubin *old = excerpt->old;
    excerpt->section_count = 1;
    for (size_t i = 1; i < old->header.e_shnum; i++)
        if (is_needed(old, i, text))
            excerpt->new_index[i] = excerpt->section_count++;
    for (size_t i = 1; i < old->header.e_shnum; i++) {
        Elf64_Shdr section = cubin_section(old, i);
        if (!is_understood(&section) ||
            (excerpt->new_index[i] && refers_to_dropped(excerpt, &section)))
            return false;
    }
    return !has_separate_functions(old);
}

static size_t aligned(size_t offset, size_t alignment) {
    return alignment ? (offset + alignment - 1) / alignment * alignment : offset;
}

static size_t file_bytes(const Elf64_Shdr *section) {
    return cubin_section_has_bytes(section) ? section->sh_size : 0;
}

/* False if sections share bytes, so that the excerpt would be the larger. */
static bool place_sections(struct excerpt *excerpt) {
    size_t end = sizeof(Elf64_Ehdr), total = 0;
    for (size_t i = 1; i < excerpt->old->header.e_shnum; i++) {
        if (!excerpt->new_index[i])
            continue;
        Elf64_Shdr section = cubin_section(excerpt->old, i);
        section.sh_offset = aligned(end, section.sh_addralign);
        section.sh_link = index_in(excerpt, section.sh_link);
        if (belongs_to_a_section(&section))
            section.sh_info = index_in(excerpt, section.sh_info);
        end = section.sh_offset + file_bytes(&section);
        total += file_bytes(&section);
        excerpt->sections[excerpt->new_index[i]] = section;
    }
    excerpt->size = aligned(end, sizeof(uint64_t)) + excerpt->section_count * sizeof(Elf64_Shdr) +
                    excerpt->old->header.e_phnum * sizeof(Elf64_Phdr);
    return total <= excerpt->old->size;
}

static void write_symbols(const struct excerpt *excerpt, uint8_t *to, size_t size) {
    /* As the compiler leaves a symbol that it has removed. */
    static const Elf64_Sym removed = {.st_other = STV_INTERNAL};
    for (size_t i = 0; i < size / sizeof(Elf64_Sym); i++) {
        Elf64_Sym symbol = drops_symbol(excerpt, i) ? removed : cubin_symbol(excerpt->old, i);
        if (symbol.st_shndx < SHN_LORESERVE)
            symbol.st_shndx = index_in(excerpt, symbol.st_shndx);
        memcpy(to + i * sizeof symbol, &symbol, sizeof symbol);
    }
}

/* Rows of two words, the first a function's symbol. Returns the new size. */
static size_t write_rows(const struct excerpt *excerpt, const Elf64_Shdr *old, uint8_t *to) {
    uint32_t row[2];
    size_t size = 0;
    for (size_t at = 0; at + sizeof row <= old->sh_size; at += sizeof row) {
        memcpy(row, excerpt->old->bytes + old->sh_offset + at, sizeof row);
        if (drops_symbol(excerpt, row[0]))
            continue;
        memcpy(to + size, row, sizeof row);
        size += sizeof row;
    }
    return size;
}

/* Among a module's attributes, those of two words give a function's symbol and a figure. */
static size_t write_attributes(const struct excerpt *excerpt, size_t index, uint8_t *to) {
    const struct cubin *old = excerpt->old;
    size_t size = 0, start = cubin_section(old, index).sh_offset;
    for (struct attribute it = {0}; cubin_next_attribute(old, index, &it);) {
        size_t end = it.offset + it.size;
        if (it.size != 8 || !drops_symbol(excerpt, cubin_attribute_word(old, &it, 0))) {
            memcpy(to + size, old->bytes + start, end - start);
            size += end - start;
        }
        start = end;
    }
    return size;
}

static void write_section(const struct excerpt *excerpt, size_t index) {
    Elf64_Shdr old = cubin_section(excerpt->old, index);
    Elf64_Shdr *section = &excerpt->sections[excerpt->new_index[index]];
    uint8_t *to = excerpt->file + section->sh_offset;
    if (!cubin_section_has_bytes(&old))
        return;
    if (old.sh_type == SHT_SYMTAB)
        write_symbols(excerpt, to, old.sh_size);
    else if (old.sh_type == SECTION_TYPE_CALLS || old.sh_type == SECTION_TYPE_PROTOTYPES)
        section->sh_size = write_rows(excerpt, &old, to);
    else if (old.sh_type == SECTION_TYPE_INFO && !old.sh_info)
        section->sh_size = write_attributes(excerpt, index, to);
    else
        memcpy(to, excerpt->old->bytes + old.sh_offset, old.sh_size);
}

/* Where the first kept section from this old offset on begins, or the last before it ends. */
static uint64_t new_offset(const struct excerpt *excerpt, uint64_t old_offset, bool is_end) {
    uint64_t end = sizeof(Elf64_Ehdr);
    for (size_t i = 1; i < excerpt->old->header.e_shnum; i++) {
        const Elf64_Shdr *section = &excerpt->sections[excerpt->new_index[i]];
        if (!file_bytes(section))
            continue;
        if (cubin_section(excerpt->old, i).sh_offset >= old_offset)
            return is_end ? end : section->sh_offset;
        end = section->sh_offset + section->sh_size;
    }
    return end;
}

static void write_headers(const struct excerpt *excerpt) {
    const struct cubin *old = excerpt->old;
    Elf64_Ehdr header = old->header;
    size_t table_bytes = excerpt->section_count * sizeof(Elf64_Shdr);
    size_t segments_at = excerpt->size - header.e_phnum * sizeof(Elf64_Phdr);
    header.e_shnum = excerpt->section_count;
    header.e_shstrndx = index_in(excerpt, header.e_shstrndx);
    header.e_shoff = segments_at - table_bytes;
    header.e_phoff = header.e_phnum ? segments_at : 0;
    memcpy(excerpt->file, &header, sizeof header);
    memcpy(excerpt->file + header.e_shoff, excerpt->sections, table_bytes);
    for (size_t i = 0; i < header.e_phnum; i++) {
        Elf64_Phdr segment;
        memcpy(&segment, old->bytes + old->header.e_phoff + i * sizeof segment, sizeof segment);
        if (segment.p_offset == old->header.e_phoff) {
            segment.p_offset = segments_at;
        } else {
            uint64_t end = new_offset(excerpt, segment.p_offset + segment.p_filesz, true);
            uint64_t unfilled = segment.p_memsz - segment.p_filesz;
            segment.p_offset = new_offset(excerpt, segment.p_offset, false);
            segment.p_filesz = end > segment.p_offset ? end - segment.p_offset : 0;
            segment.p_memsz = segment.p_filesz + unfilled;
        }
        memcpy(excerpt->file + segments_at + i * sizeof segment, &segment, sizeof segment);
    }
}

uint8_t *cubin_excerpt(const struct cubin *cubin, size_t text, size_t *size) {
    size_t count = cubin->header.e_shnum;
    struct excerpt excerpt = {cubin, calloc(count + 1, sizeof *excerpt.new_index),
                              .sections = calloc(count + 1, sizeof *excerpt.sections)};
    if (excerpt.new_index && excerpt.sections && choose_sections(&excerpt, text) &&
        place_sections(&excerpt) && (excerpt.file = calloc(excerpt.size, 1))) {
        for (size_t i = 1; i < count; i++)
            if (excerpt.new_index[i])
                write_section(&excerpt, i);
        write_headers(&excerpt);
        *size = excerpt.size;
    }
    free(excerpt.new_index);
    free(excerpt.sections);
    return excerpt.file;
}
