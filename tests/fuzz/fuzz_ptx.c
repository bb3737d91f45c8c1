/* The input is a module of PTX. Its first kernels are taken to have parameters of 8 bytes each. */
#include "count/survey.h"
#include "fuzz/fuzz.h"
#include "ptx/joining.h"
#include "ptx/printing.h"

#include <string.h>

enum {
    MOST_KERNELS = 8
};

static void copy_kernel(const struct ptx_module *module, const struct ptx_item *item) {
    struct cubin_kernel layout = {0};
    for (struct ptx_span rest = item->parameters; span_size(part_take(&rest, ','));)
        if (VEC_PUSH(&layout.parameters, (struct parameter){layout.parameter_bytes, 8}))
            layout.parameter_bytes += 8;
    char *name = strndup(item->name.start, span_size(item->name));
    struct ptx_routines routines;
    struct survey survey = {0};
    struct probe_plan plan = {0};
    struct error error;
    if (ptx_routines_read(module, name, &routines, &error) &&
        survey_ptx(&routines, &layout, &survey, &error) &&
        ptx_place_probes(&routines, &survey.study, &plan, &error)) {
        uint64_t *addresses =
            calloc(routines.variables.count + routines.all.count + 1, sizeof *addresses);
        addresses[0] = addresses[1] = 1 << 20;
        routines.is_unoptimized = true;
        free(ptx_print_copy(
            &(struct ptx_copy_request){&routines, &plan, {0}, addresses, 32, addresses}, &error));
        free(addresses);
    }
    probe_plan_clear(&plan);
    survey_clear(&survey);
    ptx_routines_clear(&routines);
    cubin_kernel_clear(&layout);
    free(name);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    struct ptx_module module;
    struct error error;
    unsigned kernels = 0;
    if (ptx_module_read((struct ptx_span){(const char *)bytes, (const char *)bytes + size}, &module,
                        &error))
        VEC_EACH (item, &module.items)
            if (item->kind == PTX_KERNEL && kernels++ < MOST_KERNELS)
                copy_kernel(&module, item);
    ptx_module_clear(&module);
    char *text = strndup((const char *)bytes, size);
    free(ptx_join((char *[]){text, text}, 2));
    free(text);
    return 0;
}
