/*
 * Every opcode that a kernel may hold. A number can mean different things on different targets,
 * and one that is not listed for its target refuses the kernel. Fields are {first bit, width}.
 */
#include "base/vec.h"
#include "sass/tables.h"

// clang-format off
#define PLAIN_SIZES .size = {73, 3}, .bytes = {1, 1, 2, 2, 4, 8, 16, 16}
#define MIXED_ATOMIC_SIZES .size = {73, 3}, .bytes = {4, 4, 8, 4, 4, 8, 8}
#define INTEGER_ATOMIC_SIZES .size = {73, 3}, .bytes = {4, 4, 8, 8, 16}
#define FLOAT_ATOMIC_SIZES .size = {73, 4}, .bytes = {4, 8, 16, 4, 8, 16, 0, 0, 0, 4, 8, 16, 4, 8, 16, 8}
#define ADDRESS .offset = {40, 24}, .is_64_bit = {72, 1}
#define LOAD_ADDRESS ADDRESS, .uniform = {32, 8}, .is_descriptor = {76, 1}, .is_wide = {90, 1}, \
                     .condition = {64, 4}, .condition_flips = 7
#define STORE_ADDRESS ADDRESS, .uniform = {64, 8}, .is_descriptor = {76, 1}, .is_wide = {90, 1}
#define REDUCE(descriptor) READS | WRITES, ADDRESS, .uniform = {64, 8}, .is_descriptor = {descriptor, 1}, \
                           .is_wide = {90, 1}
#define ATOMIC READS | WRITES, ADDRESS, .uniform = {64, 8}, .is_descriptor = {71, 1}, .is_wide = {70, 1}
#define ATOMIC_100(descriptor) READS | WRITES, .offset = {40, 23}, .offset_without_uniform = {40, 24}, \
                               .is_64_bit = {72, 1}, .uniform = {64, 8}, .is_descriptor = {descriptor, 1}, \
                               .is_wide = {63, 1}
#define ASYNC_COPY READS, .offset = {32, 12}, .uniform = {64, 8}, .is_descriptor = {76, 1}, .condition = {87, 4}
#define WHOLE_SECTOR .offset_shift = 5, .is_descriptor = {76, 1}, .is_wide = {75, 1}, .bytes = {32}

/* A number in a name is the first target with that form. */
static const struct access_form
    load = {READS, LOAD_ADDRESS, PLAIN_SIZES},
    store = {WRITES, STORE_ADDRESS, PLAIN_SIZES},
    load_256 = {READS, WHOLE_SECTOR, .offset = {40, 17}, .uniform = {32, 8}, .condition = {87, 4},
                .condition_flips = 7},
    store_256 = {WRITES, WHOLE_SECTOR, .offset = {40, 19}, .uniform = {64, 8}},
    generic_load = {READS, .generic = true, LOAD_ADDRESS, .offset_without_uniform = {32, 32}, PLAIN_SIZES},
    generic_store = {WRITES, .generic = true, STORE_ADDRESS, .offset_without_uniform = {32, 32}, PLAIN_SIZES},
    reduce_75 = {REDUCE(71), MIXED_ATOMIC_SIZES},
    reduce_90 = {REDUCE(71), INTEGER_ATOMIC_SIZES},
    reduce_100 = {REDUCE(81), INTEGER_ATOMIC_SIZES},
    float_reduce_90 = {REDUCE(71), FLOAT_ATOMIC_SIZES},
    float_reduce_100 = {REDUCE(81), FLOAT_ATOMIC_SIZES},
    atomic_75 = {ATOMIC, MIXED_ATOMIC_SIZES},
    atomic_90 = {ATOMIC, INTEGER_ATOMIC_SIZES},
    atomic_100 = {ATOMIC_100(76), INTEGER_ATOMIC_SIZES},
    float_atomic_90 = {ATOMIC, FLOAT_ATOMIC_SIZES},
    float_atomic_100 = {ATOMIC_100(90), FLOAT_ATOMIC_SIZES},
    generic_atomic_75 = {ATOMIC, MIXED_ATOMIC_SIZES, .generic = true},
    generic_atomic_90 = {ATOMIC, INTEGER_ATOMIC_SIZES, .generic = true},
    generic_atomic_100 = {ATOMIC_100(76), INTEGER_ATOMIC_SIZES, .generic = true},
    generic_float_atomic_90 = {ATOMIC, FLOAT_ATOMIC_SIZES, .generic = true},
    generic_float_atomic_100 = {ATOMIC_100(90), FLOAT_ATOMIC_SIZES, .generic = true},
    async_copy_80 = {ASYNC_COPY, .is_wide = {70, 1}, PLAIN_SIZES},
    async_copy_100 = {ASYNC_COPY, .is_wide = {83, 1}, .size = {74, 2}, .bytes = {4, 8, 16}};

#define IS(role_, traits_) .role = (role_), .traits = (traits_)
#define ALU IS(ROLE_PLAIN, CONSTANT_FORMS)
#define MOVE IS(ROLE_PLAIN, CONSTANT_FORMS | KEEPS_PREDICATES)
#define SLOW_ALU IS(ROLE_PLAIN, CONSTANT_FORMS | LATE_RESULT)
#define SPECIAL IS(ROLE_PLAIN, CONSTANT_FORMS | LATE_RESULT | SPECIAL_UNIT)
#define UNIFORM_CONSTANT IS(ROLE_PLAIN, CONSTANT_LOAD | KEEPS_PREDICATES | UNIFORM_GUARD)
#define UNIFORM IS(ROLE_PLAIN, UNIFORM_GUARD | KEEPS_PREDICATES)
#define LATE IS(ROLE_PLAIN, LATE_RESULT)
#define STORE IS(ROLE_PLAIN, KEEPS_PREDICATES)
#define NEAR_LOAD IS(ROLE_PLAIN, LATE_RESULT | TALLIED)
#define NEAR_STORE IS(ROLE_PLAIN, KEEPS_PREDICATES | TALLIED)
#define PINNED IS(ROLE_PINNED, 0)
#define PINNED_LATE IS(ROLE_PINNED, LATE_RESULT)
#define FLOAT IS(ROLE_WORK, CONSTANT_FORMS | KEEPS_PREDICATES)
#define UNIFORM_FLOAT IS(ROLE_WORK, UNIFORM_GUARD | KEEPS_PREDICATES)
#define DOUBLE IS(ROLE_WORK, CONSTANT_FORMS | KEEPS_PREDICATES | WIDE_CONSTANT | DOUBLE_UNIT)
#define MATRIX IS(ROLE_WORK, KEEPS_PREDICATES | MATRIX_UNIT)
#define WGMMA IS(ROLE_WORK, KEEPS_PREDICATES | ASYNC_MATRIX)
#define READ(form) IS(ROLE_ACCESS, LATE_RESULT), .access = &(form)
#define WRITE(form) IS(ROLE_ACCESS, KEEPS_PREDICATES), .access = &(form)
#define COPY(form) IS(ROLE_ACCESS, KEEPS_PREDICATES | TALLIED), .access = &(form)
#define TEXTURE IS(ROLE_UNSEEN_READ, LATE_RESULT)
#define SURFACE IS(ROLE_UNSEEN_WRITE, LATE_RESULT)
#define ONLY(role) IS(role, 0)
#define BULK(role) IS(role, UNIFORM_GUARD | KEEPS_PREDICATES)

const struct opcode sass_opcodes[] = {
    /* Arithmetic that is counted */
    {FMUL, "FMUL", FLOAT}, {FADD, "FADD", FLOAT}, {FFMA, "FFMA", FLOAT}, {IDP, "IDP", FLOAT},
    {HADD2, "HADD2", FLOAT}, {HFMA2, "HFMA2", FLOAT}, {HMUL2, "HMUL2", FLOAT},
    {HFMA2_MMA, "HFMA2", FLOAT, SM(80, 90)},
    {FMUL2, "FMUL2", FLOAT, SM(100, 103)}, {FADD2, "FADD2", FLOAT, SM(100, 103)},
    {FFMA2, "FFMA2", FLOAT, SM(100, 103)},
    {UFMUL, "UFMUL", UNIFORM_FLOAT, FROM(120)}, {UFADD, "UFADD", UNIFORM_FLOAT, FROM(120)},
    {UFFMA, "UFFMA", UNIFORM_FLOAT, FROM(120)},
    {DMUL, "DMUL", DOUBLE}, {DADD, "DADD", DOUBLE}, {DFMA, "DFMA", DOUBLE},
    {HMMA, "HMMA", MATRIX}, {HMMA_884, "HMMA", MATRIX, UNTIL(75)},
    {BMMA, "BMMA", MATRIX, UNTIL(90)}, {IMMA, "IMMA", MATRIX, UNTIL(100)}, {IMMA, "IMMA", MATRIX, FROM(120)},
    {IMMA, "IMMA", IS(ROLE_WORK, KEEPS_PREDICATES | MATRIX_UNIT | LATE_RESULT), SM(103, 103)},
    {DMMA, "DMMA", IS(ROLE_WORK, KEEPS_PREDICATES | LATE_RESULT), FROM(80)},
    {QMMA, "QMMA", MATRIX, SM(89, 89)}, {QMMA, "QMMA", MATRIX, FROM(120)}, {OMMA, "OMMA", MATRIX, FROM(120)},
    {HGMMA, "HGMMA", WGMMA, SM(90, 90)}, {IGMMA, "IGMMA", WGMMA, SM(90, 90)},
    {BGMMA, "BGMMA", WGMMA, SM(90, 90)}, {QGMMA, "QGMMA", WGMMA, SM(90, 90)},

    /* Global and generic memory */
    {0x180, "LD", READ(generic_load)}, {0x181, "LDG", READ(load)},
    {0x185, "ST", WRITE(generic_store)}, {0x186, "STG", WRITE(store)},
    {0x17e, "LDG", READ(load_256), FROM(100)}, {0x17f, "STG", WRITE(store_256), FROM(100)},
    {LDGSTS, "LDGSTS", COPY(async_copy_80), SM(80, 90)}, {LDGSTS, "LDGSTS", COPY(async_copy_100), FROM(100)},
    {0x18a, "ATOM", READ(generic_atomic_75), UNTIL(89)}, {0x18b, "ATOM", READ(generic_atomic_75), UNTIL(89)},
    {0x18a, "ATOM", READ(generic_atomic_90), SM(90, 90)}, {0x18b, "ATOM", READ(generic_atomic_90), SM(90, 90)},
    {0x18a, "ATOM", READ(generic_atomic_100), FROM(100)}, {0x18b, "ATOM", READ(generic_atomic_100), FROM(100)},
    {0x1a2, "ATOM", READ(generic_float_atomic_90), SM(90, 90)},
    {0x1a2, "ATOM", READ(generic_float_atomic_100), FROM(100)},
    {0x1a8, "ATOMG", READ(atomic_75), UNTIL(89)}, {0x1a9, "ATOMG", READ(atomic_75), UNTIL(89)},
    {0x1a8, "ATOMG", READ(atomic_90), SM(90, 90)}, {0x1a9, "ATOMG", READ(atomic_90), SM(90, 90)},
    {0x1a8, "ATOMG", READ(atomic_100), FROM(100)}, {0x1a9, "ATOMG", READ(atomic_100), FROM(100)},
    {0x1a3, "ATOMG", READ(float_atomic_90), SM(90, 90)}, {0x1a3, "ATOMG", READ(float_atomic_100), FROM(100)},
    {0x18e, "RED", WRITE(reduce_75), UNTIL(89)},
    {0x18e, "REDG", WRITE(reduce_90), SM(90, 90)}, {0x1a6, "REDG", WRITE(float_reduce_90), SM(90, 90)},
    {0x18e, "REDG", WRITE(reduce_100), FROM(100)}, {0x1a6, "REDG", WRITE(float_reduce_100), FROM(100)},
    {0x1b4, "UTMALDG", BULK(ROLE_BULK_READ), FROM(90)},
    {0x1b5, "UTMASTG", BULK(ROLE_BULK_WRITE), FROM(90)},
    {0x1b6, "UTMAREDG", IS(ROLE_BULK_WRITE, UNIFORM_GUARD | KEEPS_PREDICATES | REDUCES), FROM(90)},
    {0x1ba, "UBLKCP", BULK(ROLE_BULK_EITHER), FROM(90)},
    {0x1bb, "UBLKRED", IS(ROLE_BULK_EITHER, UNIFORM_GUARD | KEEPS_PREDICATES | REDUCES), FROM(90)},

    /* Textures, surfaces and multicast */
    {0x160, "TEX", TEXTURE}, {0x161, "TEX", TEXTURE}, {0x162, "TEX", TEXTURE, UNTIL(90)},
    {0x163, "TLD4", TEXTURE}, {0x164, "TLD4", TEXTURE}, {0x165, "TLD4", TEXTURE, UNTIL(90)},
    {0x166, "TLD", TEXTURE}, {0x167, "TLD", TEXTURE}, {0x168, "TLD", TEXTURE, UNTIL(90)},
    {0x16c, "TXD", TEXTURE}, {0x16d, "TXD", TEXTURE}, {0x16e, "TXD", TEXTURE, UNTIL(90)},
    {0x197, "SULD", TEXTURE}, {0x198, "SULD", TEXTURE}, {0x199, "SULD", TEXTURE}, {0x19a, "SULD", TEXTURE},
    {0x1a5, "LDGMC", TEXTURE, FROM(90)},
    {0x193, "SUATOM", SURFACE}, {0x194, "SUATOM", SURFACE}, {0x195, "SUATOM", SURFACE},
    {0x196, "SUATOM", SURFACE}, {0x19b, "SUST", SURFACE}, {0x19c, "SUST", SURFACE}, {0x19d, "SUST", SURFACE},
    {0x19e, "SUST", SURFACE}, {0x19f, "SURED", SURFACE}, {0x1a0, "SURED", SURFACE},

    /* Control */
    {0x147, "BRA", ONLY(ROLE_BRANCH)}, {0x144, "CALL", ONLY(ROLE_CALL)},
    {0x143, "CALL", ONLY(ROLE_CALL_ABSOLUTE)},
    {0x149, "BRX", ONLY(ROLE_TABLE_JUMP)}, {0x158, "BRXU", ONLY(ROLE_TABLE_JUMP)},
    {0x14d, "EXIT", IS(ROLE_LEAVE, ENDS_THREAD)}, {RET, "RET", ONLY(ROLE_LEAVE)}, {0x15b, "KILL", ONLY(ROLE_LEAVE)},
    {0x15c, "BPT", ONLY(ROLE_LEAVE)},
    {WARPSYNC, "WARPSYNC", PINNED, UNTIL(89)}, {WARPSYNC, "WARPSYNC", ONLY(ROLE_WARP_SYNC), FROM(90)},
    {0x11b, "ENDCOLLECTIVE", ONLY(ROLE_END_COLLECTIVE), FROM(90)},
    {0x152, "RPCMOV", ONLY(ROLE_PARK), FROM(100)}, {0x153, "RPCMOV", ONLY(ROLE_UNPARK), FROM(100)},
    {0x1c8, "USETMAXREG", ONLY(ROLE_SET_REGISTER_LIMIT), FROM(90)},

    /* Constants */
    {0x182, "LDC", IS(ROLE_PLAIN, CONSTANT_LOAD | KEEPS_PREDICATES | LATE_RESULT)},
    {ULDC, "ULDC", UNIFORM_CONSTANT, UNTIL(90)}, {0x0bb, "ULDC", UNIFORM_CONSTANT, UNTIL(90)},
    {0x0b8, "ULDC", UNIFORM, UNTIL(90)},
    {0x1ac, "LDCU", IS(ROLE_UNIFORM_LOAD, KEEPS_PREDICATES | UNIFORM_GUARD), FROM(100)},

    /* Arithmetic that is not counted */
    {0x002, "MOV", MOVE}, {0x007, "SEL", MOVE}, {0x008, "FSEL", MOVE}, {0x016, "PRMT", MOVE}, {0x019, "SHF", MOVE},
    {0x004, "R2P", IS(ROLE_PLAIN, CONSTANT_FORMS | SETS_ANY_PREDICATE)},
    {0x02a, "DSETP", IS(ROLE_PLAIN, CONSTANT_FORMS | WIDE_CONSTANT | DOUBLE_UNIT)},
    {0x003, "P2R", ALU}, {CS2R, "CS2R", ALU}, {0x006, "VOTE", ALU}, {0x009, "FMNMX", ALU}, {0x00a, "FSET", ALU},
    {0x00b, "FSETP", ALU}, {0x00c, "ISETP", ALU}, {0x010, "IADD3", ALU}, {0x011, "LEA", ALU}, {0x012, "LOP3", ALU},
    {0x013, "IABS", ALU}, {0x017, "IMNMX", ALU}, {0x01a, "SGXT", ALU}, {0x01b, "BMSK", ALU},
    {0x01c, "PLOP3", ALU}, {0x01d, "PLOP3", ALU}, {0x01e, "PLOP3", ALU}, {0x01f, "PLOP3", ALU},
    {0x022, "FSWZADD", ALU}, {0x024, "IMAD", ALU}, {0x025, "IMAD", ALU}, {0x027, "IMAD", ALU},
    {0x033, "HSET2", ALU}, {0x034, "HSETP2", ALU}, {0x038, "I2I", ALU}, {0x039, "I2IP", ALU}, 
    {0x03e, "F2FP", ALU},    {0x014, "VABSDIFF", ALU, UNTIL(103)}, {0x015, "VABSDIFF4", ALU, UNTIL(103)},
    {0x040, "HMNMX2", ALU, FROM(80)}, {0x043, "F2IP", ALU, FROM(86)}, {0x045, "I2FP", ALU, FROM(86)},
    {0x036, "VIADD", ALU, FROM(90)}, {0x048, "VIMNMX", ALU, FROM(90)}, {0x00f, "VIMNMX3", ALU, SM(90, 103)},
    {0x046, "VIADDMNMX", ALU, SM(90, 103)}, {0x047, "VHMNMX", ALU, SM(90, 103)},
    {0x076, "FMNMX3", ALU, SM(100, 103)}, {0x035, "IADD", ALU, FROM(120)},
    {0x100, "FLO", SLOW_ALU}, {0x101, "BREV", SLOW_ALU}, {0x102, "FCHK", SLOW_ALU}, {0x104, "F2F", SLOW_ALU},
    {0x109, "POPC", SLOW_ALU}, {0x110, "F2F", SLOW_ALU}, {0x111, "F2I", SLOW_ALU}, {0x112, "I2F", SLOW_ALU},
    {0x113, "FRND", SLOW_ALU},
    {0x105, "F2I", SPECIAL}, {0x106, "I2F", SPECIAL}, {0x107, "FRND", SPECIAL},
    {MUFU, "MUFU", IS(ROLE_PLAIN, CONSTANT_FORMS | LATE_RESULT | SPECIAL_UNIT | TALLIED)},

    /* The uniform datapath */
    {0x082, "UMOV", UNIFORM}, {0x083, "UP2UR", UNIFORM}, {0x084, "UR2UP", UNIFORM}, {0x087, "USEL", UNIFORM},
    {0x08c, "UISETP", UNIFORM}, {0x090, "UIADD3", UNIFORM}, {0x091, "ULEA", UNIFORM}, {0x092, "ULOP3", UNIFORM},
    {0x096, "UPRMT", UNIFORM}, {0x097, "UIADD3", UNIFORM}, {0x099, "USHF", UNIFORM}, {0x09a, "USGXT", UNIFORM},
    {0x09b, "UBMSK", UNIFORM}, {0x09c, "UPLOP3", UNIFORM}, {0x09d, "UPLOP3", UNIFORM}, {0x09e, "UPLOP3", UNIFORM},
    {0x09f, "UPLOP3", UNIFORM}, {0x0a4, "UIMAD", UNIFORM}, {0x0a5, "UIMAD", UNIFORM}, {0x0bc, "UCLEA", UNIFORM},
    {0x0bd, "UFLO", UNIFORM}, {0x0be, "UBREV", UNIFORM}, {0x0bf, "UPOPC", UNIFORM}, {0x1c3, "S2UR", UNIFORM},
    {0x0ba, "UF2FP", UNIFORM, FROM(86)},
    {0x049, "UVIADD", UNIFORM, FROM(120)}, {0x04a, "UVIMNMX", UNIFORM, FROM(120)},
    {0x04d, "UIABS", UNIFORM, FROM(120)}, {0x04e, "UI2I", UNIFORM, FROM(120)}, {0x04f, "UI2IP", UNIFORM, FROM(120)},
    {0x050, "UFMNMX", UNIFORM, FROM(120)}, {0x051, "UFSEL", UNIFORM, FROM(120)}, {0x052, "UFSET", UNIFORM, FROM(120)},
    {0x053, "UFSETP", UNIFORM, FROM(120)}, {0x059, "UF2IP", UNIFORM, FROM(120)}, {0x05a, "UI2F", UNIFORM, FROM(120)},
    {0x05b, "UF2F", UNIFORM, FROM(120)}, {0x05c, "UF2I", UNIFORM, FROM(120)}, {0x05d, "UFRND", UNIFORM, FROM(120)},
    {0x05e, "UI2FP", UNIFORM, FROM(120)}, {0x085, "UIMNMX", UNIFORM, FROM(120)}, {0x0a6, "UIMAD", UNIFORM, FROM(120)},
    {0x0cb, "CS2UR", UNIFORM, FROM(120)},

    /* Shared and local memory, and other instructions that may move */
    {0x03a, "MOVM", LATE}, {LDSM, "LDSM", NEAR_LOAD}, {0x119, "S2R", LATE}, {LDL, "LDL", NEAR_LOAD}, {LDS, "LDS", NEAR_LOAD},
    {STL, "STL", NEAR_STORE}, {STS, "STS", NEAR_STORE}, {0x118, "NOP", STORE}, {STSM, "STSM", NEAR_STORE, FROM(90)},
    {ATOMS, "ATOMS", NEAR_LOAD}, {ATOMS_CAS, "ATOMS", NEAR_LOAD},
    {STAS, "STAS", NEAR_STORE, FROM(90)}, {REDAS, "REDAS", NEAR_STORE, FROM(90)},

    /* Instructions that stay in place */
    {0x11c, "B2R", PINNED_LATE}, {0x155, "BMOV", PINNED_LATE}, {SHFL, "SHFL", PINNED_LATE},
    {0x169, "TMML", PINNED_LATE}, {0x16a, "TMML", PINNED_LATE}, {0x16b, "TMML", PINNED_LATE, UNTIL(90)},
    {0x16f, "TXQ", PINNED_LATE}, {0x170, "TXQ", PINNED_LATE}, {0x171, "TXQ", PINNED_LATE, UNTIL(90)},
    {0x1a1, "MATCH", PINNED_LATE},
    {0x1aa, "QSPC", PINNED_LATE}, {0x1c0, "GETLMEMBASE", PINNED_LATE},
    {0x1b3, "SUQUERY", PINNED_LATE, FROM(86)}, {0x1a7, "SYNCS", IS(ROLE_PINNED, LATE_RESULT | POLLS), FROM(90)},
    {0x001, "PMTRIG", PINNED}, {0x086, "VOTEU", PINNED}, {DEPBAR, "DEPBAR", PINNED}, {BAR, "BAR", PINNED},
    {0x11e, "R2B", PINNED}, {BSYNC, "BSYNC", PINNED}, {0x142, "BREAK", PINNED}, {BSSY, "BSSY", PINNED},
    {0x146, "YIELD", PINNED}, {LEPC, "LEPC", PINNED}, {0x156, "BMOV", PINNED}, {0x157, "BMOV", PINNED},
    {NANOSLEEP, "NANOSLEEP", PINNED}, {0x18f, "CCTL", PINNED}, {0x190, "CCTLL", PINNED}, {0x191, "CCTLT", PINNED},
    {MEMBAR, "MEMBAR", PINNED}, {0x1ab, "ERRBAR", PINNED},
    {0x1c2, "R2UR", PINNED, UNTIL(89)}, {0x0ca, "R2UR", PINNED, FROM(90)},
    {0x1af, "LDGDEPBAR", PINNED, FROM(80)}, {0x1b0, "ARRIVES", PINNED, FROM(80)}, {0x1c4, "REDUX", PINNED, FROM(80)},
    {0x02d, "PREEXIT", PINNED, FROM(90)}, {0x02e, "ACQBULK", PINNED, FROM(90)}, {0x02f, "ELECT", PINNED, FROM(90)},
    {0x1b1, "SYNCS", PINNED, FROM(90)}, {0x1b2, "SYNCS", PINNED, FROM(90)},
    {0x1b7, "UTMACMDFLUSH", PINNED, FROM(90)}, {0x1b8, "UTMAPF", PINNED, FROM(90)},
    {0x1b9, "UTMACCTL", PINNED, FROM(90)}, {0x1bc, "UBLKPF", PINNED, FROM(90)},
    {0x1c6, "FENCE", PINNED, FROM(90)},
    {UCGABAR, "UCGABAR", PINNED, FROM(90)}, {0x1c9, "USETSHMSZ", PINNED, FROM(90)}, {ULEPC, "ULEPC", PINNED, FROM(90)},
    {0x15e, "WARPGROUPSET", PINNED, SM(90, 90)}, {WARPGROUP, "WARPGROUP", PINNED, SM(90, 90)},
    {0x04c, "UVIRTCOUNT", PINNED, FROM(100)}, {0x077, "ACQSHMINIT", PINNED, FROM(100)},
    {0x13f, "CCTL", PINNED, FROM(100)}, {0x140, "CCTL", PINNED, FROM(100)},
    {0x1ca, "UGETNEXTWORKID", PINNED, FROM(100)}, {0x1cb, "UMEMSETS", PINNED, FROM(100)},
    {0x0cc, "CREDUX", PINNED, SM(100, 103)},

    /* Tensor memory (tcgen05) */
    {0x1ea, "UTC", IS(ROLE_PRODUCT, UNIFORM_GUARD | KEEPS_PREDICATES), SM(100, 103)},
    {0x1e3, "UTCATOMSWS", PINNED, SM(100, 103)}, {0x1e6, "UTCSHIFT", PINNED, SM(100, 103)},
    {0x1e7, "UTCCP", PINNED, SM(100, 103)}, {0x1e9, "UTCBAR", PINNED, SM(100, 103)},
    {0x1ed, "STTM", PINNED, SM(100, 103)}, {LDTM, "LDTM", PINNED_LATE, SM(100, 103)},
};
const size_t sass_opcode_count = COUNT_OF(sass_opcodes);
// clang-format on
