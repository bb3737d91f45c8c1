#include "ingest/debug_info.h"

#include "base/hash.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

/* A function's symbol, or a stretch of a compilation unit's code. */
struct code_range {
    uint64_t start, end;
    const char *name;
    Dwarf_Off unit;
};
typedef VEC(struct code_range) code_ranges;

struct debug_file {
    Elf *elf;
    Dwarf *dwarf;
    code_ranges functions, units;
};

static int by_start(const void *left, const void *right) {
    const struct code_range *a = left, *b = right;
    return a->start != b->start ? ORDER_OF(a->start, b->start) : ORDER_OF(a->end, b->end);
}

static const struct code_range *range_at(const code_ranges *ranges, uint64_t address) {
    size_t low = 0, high = ranges->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (ranges->items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low && address < ranges->items[low - 1].end ? &ranges->items[low - 1] : NULL;
}

static void list_functions(struct debug_file *file) {
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr header;
        GElf_Sym symbol;
        if (!gelf_getshdr(section, &header) ||
            (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        for (int i = 0; gelf_getsym(data, i, &symbol); i++)
            if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size)
                (void)VEC_PUSH(
                    &file->functions,
                    (struct code_range){symbol.st_value, symbol.st_value + symbol.st_size,
                                        elf_strptr(file->elf, header.sh_link, symbol.st_name)});
    }
    VEC_SORT(&file->functions, by_start);
}

/* Not .debug_aranges, which clang leaves out. */
static void list_units(struct debug_file *file) {
    Dwarf_Die unit;
    for (Dwarf_CU *next = NULL;
         !dwarf_get_units(file->dwarf, next, &next, NULL, NULL, &unit, NULL);) {
        Dwarf_Addr base, start, end;
        for (ptrdiff_t at = 0; (at = dwarf_ranges(&unit, at, &base, &start, &end)) > 0;)
            if (start)
                (void)VEC_PUSH(&file->units,
                               (struct code_range){start, end, NULL, dwarf_dieoffset(&unit)});
    }
    VEC_SORT(&file->units, by_start);
}

static void open_file(struct debug_file *file, const char *path) {
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return;
    elf_version(EV_CURRENT);
    file->elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    if (file->elf) {
        elf_cntl(file->elf, ELF_C_FDDONE);
        list_functions(file);
        file->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
    }
    if (file->dwarf)
        list_units(file);
    close(fd);
}

static struct debug_file *file_at(struct debug_info *info, const char *path) {
    const uint64_t *known = map_find(&info->positions, hash_text(path));
    if (known)
        return info->files.items[*known];
    struct debug_file *file = calloc(1, sizeof *file);
    if (!file || !VEC_PUSH(&info->files, file)) {
        free(file);
        return NULL;
    }
    map_put(&info->positions, hash_text(path), info->files.count - 1);
    open_file(file, path);
    return file;
}

static const char *text_of(Dwarf_Die *entry, unsigned name) {
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

static Dwarf_Word number_of(Dwarf_Die *entry, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(entry, name, &attribute), &number);
    return number;
}

/* Each inlined function's entry says from which line of the next one it was called. */
static size_t add_inlined(Dwarf_Die *unit, uint64_t address, struct code_scope *scopes) {
    Dwarf_Die *innermost = NULL, *entries = NULL;
    Dwarf_Files *files = NULL;
    int count =
        dwarf_getscopes(unit, address, &innermost) > 0 && !dwarf_getsrcfiles(unit, &files, NULL)
            ? dwarf_getscopes_die(innermost, &entries)
            : 0;
    size_t found = 1;
    for (int i = 0; i < count; i++) {
        Dwarf_Die *entry = &entries[i];
        if (dwarf_tag(entry) != DW_TAG_inlined_subroutine)
            continue;
        struct code_scope caller = scopes[found - 1];
        const char *name = text_of(entry, DW_AT_linkage_name);
        scopes[found - 1].function = name ? name : text_of(entry, DW_AT_name);
        caller.file = dwarf_filesrc(files, number_of(entry, DW_AT_call_file), NULL, NULL);
        caller.line = number_of(entry, DW_AT_call_line);
        found += found < MOST_CODE_SCOPES;
        scopes[found - 1] = caller;
    }
    free(innermost);
    free(entries);
    return found;
}

size_t debug_info_find(struct debug_info *info, const char *path, uint64_t address,
                       struct code_scope scopes[MOST_CODE_SCOPES]) {
    const struct debug_file *file = file_at(info, path);
    const struct code_range *function = file ? range_at(&file->functions, address) : NULL;
    const struct code_range *part = file ? range_at(&file->units, address) : NULL;
    scopes[0] = (struct code_scope){function ? function->name : NULL,
                                    .offset = address - (function ? function->start : 0)};
    Dwarf_Die unit;
    Dwarf_Line *line = part && dwarf_offdie(file->dwarf, part->unit, &unit)
                           ? dwarf_getsrc_die(&unit, address)
                           : NULL;
    int number;
    if (!line || dwarf_lineno(line, &number))
        return 1;
    scopes[0].folder = text_of(&unit, DW_AT_comp_dir);
    scopes[0].file = dwarf_linesrc(line, NULL, NULL);
    scopes[0].line = number;
    return add_inlined(&unit, address, scopes);
}

void debug_info_free(struct debug_info *info) {
    VEC_EACH (each, &info->files) {
        struct debug_file *file = *each;
        dwarf_end(file->dwarf);
        elf_end(file->elf);
        VEC_FREE(&file->functions);
        VEC_FREE(&file->units);
        free(file);
    }
    VEC_FREE(&info->files);
    map_free(&info->positions);
}
