#include "ptx/joining.h"

#include "elf/cubin.h"
#include "ptx/module.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Other files may have one of its name, and the driver is never asked for it. */
static bool needs_new_name(const struct ptx_item *item) {
    return item && item->linkage == PTX_INTERNAL &&
           (item->kind == PTX_FUNCTION || item->kind == PTX_SHARED ||
            cubin_name_is_compilers(item->name.start));
}

static void print_file(FILE *out, struct ptx_span text, const struct ptx_module *module,
                       size_t index) {
    struct ptx_span previous = {text.start, text.start};
    for (struct ptx_span token; span_size(token = token_take(&text)); previous = token) {
        uint64_t number;
        if (span_is_among(previous, ".file .loc inlined_at") && span_number(token, &number))
            fprintf(out, " %" PRIu64, number + ((uint64_t)index << 32));
        else
            fwrite(previous.end, 1, token.end - previous.end, out);
        if (needs_new_name(ptx_module_find(module, token)))
            fprintf(out, "$file%zu", index);
    }
    fputc('\n', out);
}

char *ptx_join(char *const *files, size_t count) {
    char *joined = NULL;
    size_t size;
    FILE *out = open_memstream(&joined, &size);
    if (!out)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        struct ptx_span text = {files[i], files[i] + strlen(files[i])};
        struct ptx_module module;
        struct error ignored;
        if (ptx_module_read(text, &module, &ignored))
            print_file(out, text, &module, i);
        ptx_module_clear(&module);
    }
    bool is_whole = !ferror(out);
    if (!fclose(out) && is_whole)
        return joined;
    free(joined);
    return NULL;
}
