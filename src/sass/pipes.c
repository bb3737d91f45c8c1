#include "sass/pipes.h"

#include "base/vec.h"
#include "sass/tables.h"

#include <stdio.h>
#include <string.h>

enum {
    SCHEDULERS = 4,
};

struct pipe_row {
    enum metric_id instructions, cycles;
    unsigned lanes; /* for each SM and cycle */
    const char *names;
    struct sm_range targets;
};

// clang-format off
#define FMA_NAMES " FFMA FADD FMUL FFMA2 FADD2 FMUL2 IMAD IDP VIADD FSWZADD "
#define HALF_NAMES " HADD2 HMUL2 HFMA2 HSET2 HSETP2 HMNMX2 VHMNMX "
#define DOUBLE_NAMES " DADD DMUL DFMA DSETP "

/* The first row that fits counts. */
static const struct pipe_row rows[] = {
    {METRIC_FMA_PIPE, METRIC_FP32_CYCLES, 64, FMA_NAMES, UNTIL(80)},
    {METRIC_FMA_PIPE, METRIC_FP32_CYCLES, 128, FMA_NAMES},
    {METRIC_FP16_PIPE, METRIC_FP16_CYCLES, 128, HALF_NAMES, SM(80, 80)},
    {METRIC_FP16_PIPE, METRIC_FP16_CYCLES, 128, HALF_NAMES, SM(90, 90)},
    {METRIC_FP16_PIPE, METRIC_FP16_CYCLES, 64, HALF_NAMES},
    {METRIC_FP64_PIPE, METRIC_FP64_CYCLES, 32, DOUBLE_NAMES, SM(70, 70)},
    {METRIC_FP64_PIPE, METRIC_FP64_CYCLES, 32, DOUBLE_NAMES, SM(80, 80)},
    {METRIC_FP64_PIPE, METRIC_FP64_CYCLES, 64, DOUBLE_NAMES, SM(90, 100)},
    {METRIC_FP64_PIPE, METRIC_FP64_CYCLES, 2, DOUBLE_NAMES},
    {METRIC_XU_PIPE, METRIC_SFU_CYCLES, 16, " MUFU I2F F2I F2F FRND POPC FLO BREV FCHK "},
    {METRIC_TENSOR_PIPE, METRIC_TENSOR_CYCLES, 0,
     " HMMA IMMA BMMA DMMA QMMA OMMA HGMMA IGMMA BGMMA QGMMA UTC "},
    {METRIC_ALU_PIPE, METRIC_INT_CYCLES, 64,
     " MOV SEL FSEL PRMT SHF R2P P2R CS2R VOTE FMNMX FMNMX3 FSET FSETP ISETP IADD IADD3 LEA LOP3 IABS"
     " IMNMX VIMNMX VIMNMX3 VIADDMNMX SGXT BMSK PLOP3 I2I I2IP F2FP F2IP I2FP VABSDIFF VABSDIFF4 "},
    {METRIC_LSU_PIPE, METRIC_COUNT, 0,
     " LD LDG ST STG LDGSTS ATOM ATOMG RED REDG LDS STS LDSM STSM ATOMS STAS REDAS LDL STL SHFL MOVM"
     " CCTL QSPC LDGDEPBAR "},
};
static const struct pipe_row uniform = {METRIC_UNIFORM_PIPE, METRIC_COUNT},
                             control = {METRIC_CONTROL_PIPE, METRIC_COUNT};

/* Dense operations for each SM and cycle. */
static const struct {
    unsigned fp16, fp64;
    struct sm_range targets;
} tensor_rates[] = {
    {2048, 128, SM(80, 80)}, {4096, 256, SM(90, 90)}, {8192, 128, SM(100, 100)}, {8192, 4, SM(103, 103)},
    {1024, 4},
};

/* Against fp16, in halves. */
static const uint8_t tensor_speeds[STORED_METRIC_COUNT] = {
    [METRIC_TENSOR_TF32] = 1, [METRIC_TENSOR_FP16_ACC16] = 2, [METRIC_TENSOR_FP16_ACC32] = 2,
    [METRIC_TENSOR_BF16] = 2, [METRIC_TENSOR_FP8_ACC16] = 4, [METRIC_TENSOR_FP8_ACC32] = 4,
    [METRIC_TENSOR_INT8] = 4, [METRIC_TENSOR_FP4] = 8, [METRIC_TENSOR_INT1] = 32,
};
// clang-format on

static const struct pipe_row *row_of(const struct sass_arch *arch, const struct opcode *opcode) {
    char word[32];
    snprintf(word, sizeof word, " %s ", opcode->name);
    for (const struct pipe_row *row = rows; row < rows + COUNT_OF(rows); row++)
        if (strstr(row->names, word) && sm_range_holds(row->targets, arch->sm))
            return row;
    return opcode->traits & UNIFORM_GUARD ? &uniform : &control;
}

static unsigned tensor_cycles(const struct sass_arch *arch, struct sass_work work) {
    size_t row = 0;
    while (!sm_range_holds(tensor_rates[row].targets, arch->sm))
        row++;
    unsigned rate = tensor_speeds[work.metric]
                        ? tensor_rates[row].fp16 / 2 * tensor_speeds[work.metric]
                        : tensor_rates[row].fp64;
    return (work.amount * WARP_LANES * SCHEDULERS + rate - 1) / rate;
}

struct pipe_use sass_pipe_of(struct pipe_reader *reader,
                             const struct sass_instruction *instruction) {
    unsigned operation = field_get(instruction->word, FIELD_OPERATION);
    if (!reader->rows[operation])
        reader->rows[operation] = row_of(reader->arch, reader->arch->opcodes[operation]);
    const struct pipe_row *row = reader->rows[operation];
    struct pipe_use use = {row->instructions, row->cycles};
    if (row->lanes)
        use.amount = WARP_LANES * SCHEDULERS / row->lanes;
    else if (row->cycles == METRIC_TENSOR_CYCLES)
        use.amount = tensor_cycles(reader->arch, instruction->work[0]);
    return use;
}
