/* The rows from which architectures.c puts each architecture together. A row is for all unless it
 * says so.
 */
#pragma once

#include "sass/arch.h"

#define SM(first, last) .targets = {(first), (last)}
#define FROM(first) SM(first, UINT8_MAX)
#define UNTIL(last) SM(0, last)

static inline bool sm_range_holds(struct sm_range range, unsigned sm) {
    return !range.last || (range.first <= sm && sm <= range.last);
}

/* The operations that more than one table names. */
// clang-format off
enum {
    CS2R = 0x005, ULDC = 0x0b9,
    FMUL = 0x020, FADD = 0x021, FFMA = 0x023, IDP = 0x026, DMUL = 0x028, DADD = 0x029, DFMA = 0x02b,
    HADD2 = 0x030, HFMA2 = 0x031, HMUL2 = 0x032, HFMA2_MMA = 0x035,
    FFMA2 = 0x049, FMUL2 = 0x04a, FADD2 = 0x04b, UFADD = 0x054, UFFMA = 0x055, UFMUL = 0x056,
    HMMA_884 = 0x036, IMMA = 0x037, HMMA = 0x03c, BMMA = 0x03d, DMMA = 0x03f, QMMA = 0x07a, OMMA = 0x07f,
    HGMMA = 0x1f0, IGMMA = 0x1f1, BGMMA = 0x1f2, QGMMA = 0x1f3,
    LDSM = 0x03b, STSM = 0x044, MUFU = 0x108, LDL = 0x183, LDS = 0x184, STL = 0x187, STS = 0x188,
    ATOMS = 0x18c, ATOMS_CAS = 0x18d, LDGSTS = 0x1ae, STAS = 0x1bd, REDAS = 0x1be,
    SHFL = 0x189, MEMBAR = 0x192, LDTM = 0x1ee,
    DEPBAR = 0x11a, BAR = 0x11d, BSYNC = 0x141, BSSY = 0x145, WARPSYNC = 0x148, LEPC = 0x14e,
    RET = 0x150, NANOSLEEP = 0x15d, WARPGROUP = 0x1c5, UCGABAR = 0x1c7, ULEPC = 0x1ce,
};
// clang-format on

struct form_row {
    size_t at; /* in struct sass_forms */
    struct sass_word word;
    struct sm_range targets;
};

extern const struct opcode sass_opcodes[];
extern const struct work_rule sass_work_rules[];
extern const struct form_row sass_form_rows[];
extern const size_t sass_opcode_count, sass_work_rule_count, sass_form_row_count;
