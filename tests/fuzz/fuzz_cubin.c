#include "count/copy.h"
#include "elf/lines.h"
#include "fuzz/fuzz.h"
#include "support/planned.h"

enum {
    MOST_KERNELS = 4
};

static void rewrite(const struct cubin *cubin, size_t symbol, const uint64_t *addresses) {
    struct planned planned;
    struct cubin_lines lines;
    struct error error;
    size_t size;
    cubin_kernel_hash(cubin, symbol);
    bool is_planned = planned_make(cubin, symbol, METRIC_PASS_WORK, &planned, &error);
    if (planned.kernel.code && cubin_lines_read(cubin, planned.kernel.text, &lines, &error))
        cubin_lines_clear(&lines);
    for (unsigned mode = SPARE_REGISTERS; is_planned && mode <= BORROWED_REGISTERS; mode++)
        free(copy_build(&(struct copy_request){cubin,
                                               &planned.kernel,
                                               &planned.plan,
                                               {1 << 20, 2 << 20, 3 << 20},
                                               mode,
                                               addresses},
                        &size, &error));
    planned_clear(&planned);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    struct cubin cubin;
    struct error error;
    if (!cubin_open(&cubin, bytes, size, &error))
        return 0;
    uint64_t *addresses = calloc(cubin.symbol_count + 1, sizeof *addresses);
    for (size_t symbol = 0, kernels = 0; addresses && symbol < cubin.symbol_count; symbol++)
        if (cubin_symbol_is_kernel(&cubin, symbol) && kernels++ < MOST_KERNELS)
            rewrite(&cubin, symbol, addresses);
    free(addresses);
    return 0;
}
