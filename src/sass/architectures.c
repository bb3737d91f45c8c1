#include "sass/architectures.h"

#include "base/vec.h"
#include "sass/tables.h"

#include <pthread.h>
#include <string.h>

// clang-format off
#define SHARED .branch_high = {34, 48}, .alu_stall = 8
#define FROM_80 SHARED, .has_descriptors = true, .weak_orders = 1 << 0 | 1 << 4 | 1 << 5
#define FROM_90 FROM_80, .branch_low = {16, 8}
#define UNTIL_89 .zero_uniform = 63, .constant_window = 0x50, .has_assembled_kernels = true, \
                 .stack_setups = {{0x00000a0000017a02, 0xf00}, {0x00000a00ff017624, 0x078e00ff}}

#define TURING SHARED, UNTIL_89, .weak_orders = 0x1ff, .late_units = DOUBLE_UNIT | MATRIX_UNIT
#define VOLTA TURING, .lacks_uniforms = true
#define AMPERE FROM_80, UNTIL_89, .late_units = DOUBLE_UNIT
#define HOPPER FROM_90, .zero_uniform = 63, .constant_window = 0xd0, \
               .stack_setups = {{0x00000a00ff017b82, 0x800}}
#define BLACKWELL FROM_90, .zero_uniform = 255, .constant_window = 0x120, \
                  .stack_setups = {{0x0000df00ff017b82, 0x800}}

static struct sass_arch architectures[] = {
    {70, VOLTA},
    {75, TURING},
    {80, AMPERE},
    {86, AMPERE},
    {87, AMPERE},
    {89, AMPERE},
    {90, HOPPER, .checked_on_hardware = true},
    {100, BLACKWELL},
    {103, BLACKWELL, .late_units = DOUBLE_UNIT},
    {120, BLACKWELL, .late_units = DOUBLE_UNIT},
    {121, BLACKWELL, .late_units = DOUBLE_UNIT},
};
// clang-format on

static void gather_rows(struct sass_arch *arch) {
    for (const struct opcode *row = sass_opcodes; row < sass_opcodes + sass_opcode_count; row++)
        if (sm_range_holds(row->targets, arch->sm))
            arch->opcodes[row->operation] = row;
    for (size_t i = 0; i < sass_form_row_count; i++) {
        const struct form_row *row = &sass_form_rows[i];
        if (sm_range_holds(row->targets, arch->sm))
            memcpy((char *)&arch->forms + row->at, &row->word, sizeof row->word);
    }
}

static void gather_all(void) {
    for (size_t i = 0; i < COUNT_OF(architectures); i++)
        gather_rows(&architectures[i]);
}

const struct sass_arch *sass_arch_at(size_t index) {
    static pthread_once_t gathered = PTHREAD_ONCE_INIT;
    pthread_once(&gathered, gather_all);
    return index < COUNT_OF(architectures) ? &architectures[index] : NULL;
}

const struct sass_arch *sass_arch_find(unsigned sm) {
    const struct sass_arch *arch = sass_arch_at(0);
    for (size_t next = 1; arch && arch->sm != sm; next++)
        arch = sass_arch_at(next);
    return arch;
}
