/* All that differs between GPU architectures. Each is put together from the rows of tables.h. */
#pragma once

#include "metrics/counts.h"
#include "sass/word.h"

#include <stddef.h>

enum opcode_role {
    ROLE_UNKNOWN,      /* refuses the kernel */
    ROLE_PLAIN,        /* nothing to count; may move into a trampoline */
    ROLE_PINNED,       /* nothing to count; stays where it is */
    ROLE_WORK,         /* arithmetic, described by the architecture's work rules */
    ROLE_ACCESS,       /* global or generic memory, described by its access form */
    ROLE_UNIFORM_LOAD, /* plain if it reads a constant bank, else unknown */
    ROLE_PRODUCT,      /* tcgen05: see tensor_memory.h */
    ROLE_BULK_READ,
    ROLE_BULK_WRITE,
    ROLE_BULK_EITHER,
    ROLE_UNSEEN_READ, /* textures and surfaces */
    ROLE_UNSEEN_WRITE,
    ROLE_SET_REGISTER_LIMIT,
    ROLE_WARP_SYNC,      /* may open a region in which nothing can be patched */
    ROLE_END_COLLECTIVE, /* closes it */
    ROLE_PARK,           /* keeps a value in a register that a branch may overwrite */
    ROLE_UNPARK,
    /* These end a basic block. */
    ROLE_BRANCH,
    ROLE_CALL,
    ROLE_CALL_ABSOLUTE,
    ROLE_TABLE_JUMP,
    ROLE_LEAVE, /* exit, return, trap */
};

enum opcode_trait {
    KEEPS_PREDICATES = 1 << 0, /* has no predicate result */
    SETS_ANY_PREDICATE = 1 << 1,
    UNIFORM_GUARD = 1 << 2,  /* its guard is a uniform predicate */
    LATE_RESULT = 1 << 3,    /* writes Rd after a time that varies */
    CONSTANT_FORMS = 1 << 4, /* forms 3 and 5 read a constant bank */
    CONSTANT_LOAD = 1 << 5,  /* the same, with a size and perhaps an index register */
    WIDE_CONSTANT = 1 << 6,  /* its constant operand has 64 bits */
    ASYNC_MATRIX = 1 << 7,   /* wgmma: owns its registers until a later wait */
    SPECIAL_UNIT = 1 << 8,   /* finishes in order with the others of this trait */
    DOUBLE_UNIT = 1 << 9,    /* see sass_arch.late_units */
    MATRIX_UNIT = 1 << 10,
    ENDS_THREAD = 1 << 12,
    TALLIED = 1 << 13, /* must meet a work rule, though its role is not ROLE_WORK */
    REDUCES = 1 << 14, /* a bulk write that also reads */
    POLLS = 1 << 15,   /* tests a barrier in shared memory */
};

enum direction {
    READS = 1,
    WRITES = 2,
};

/* How a memory instruction forms its address. Fields marked * apply with FIELD_HAS_UNIFORM. */
struct access_form {
    uint8_t directions;
    bool generic;                        /* may point into shared or local memory */
    struct field offset;                 /* signed */
    struct field offset_without_uniform; /* where it differs */
    uint8_t offset_shift;
    struct field is_64_bit;     /* clear: a 32-bit address, which is refused */
    struct field uniform;       /* * a pair that is added; cut to the width of URZ */
    struct field is_descriptor; /* * set: the pair adds nothing */
    struct field is_wide;       /* * set: Ra is a pair */
    struct field condition;     /* a second predicate that must hold */
    uint8_t condition_flips;    /* bits that are stored inverted */
    struct field size;
    uint8_t bytes[16]; /* by size; 0 is invalid */
};

/* The targets that a row is for. All of them if both are 0. */
struct sm_range {
    uint8_t first, last;
};

struct opcode {
    uint16_t operation;
    const char *name;
    uint16_t role, traits;
    const struct access_form *access;
    struct sm_range targets;
};

struct match {
    struct field field;
    uint8_t value;
};

/* Where a matrix instruction keeps its N. */
enum width_coding {
    WIDTH_FIXED,
    WIDTH_BY_EIGHT,
    WIDTH_INTEGER_STEPS,
    WIDTH_BIT_STEPS,
};

/* An instruction that meets `when` adds amount[selector] for each thread, times N if coded. */
struct work_rule {
    uint16_t operation;
    enum metric_id metric;
    uint16_t amount[8];
    struct match when[3];
    struct field selector[2]; /* low bits, then high bits */
    enum width_coding width;
    bool skips_moves; /* not when Ra is RZ: a constant move or a negation */
    struct sm_range targets;
};

/* The instructions that trampolines are made of, with zeros for their operands. */
struct sass_forms {
    struct sass_word nop, branch, move_immediate, move_uniform, read_special;
    struct sass_word add, add_immediate, subtract, and, and_immediate, shift_right,
        shift_right_signed, select_immediate, multiply_wide, multiply_add_wide,
        multiply_add_wide_signed, count_bits, highest_bit;
    struct sass_word compare, compare_immediate, copy_uniform_predicate, save_predicates,
        restore_predicates;
    struct sass_word vote, vote_all, shuffle, match;
    struct sass_word xor, xor_immediate, shift_left_by, shift_right_by, multiply_add;
    struct sass_word read_clock_32, read_clock_64, to_uniform, add_to_uniform, subtract_uniform,
        compare_uniform;
    struct sass_word load_8, load_32, load_64, load_64_by_uniform, store_8, store_64, reduce_add_64,
        reduce_max_64, fetch_add_32;
    struct sass_word load_local_64, store_local_64, load_local_by_uniform, store_local_by_uniform,
        load_stack_top;
};

enum {
    OPERATION_COUNT = 512,
};

struct sass_arch {
    unsigned sm;
    bool checked_on_hardware;             /* its counts were compared with ncu's on a real GPU */
    struct field branch_low, branch_high; /* the distance in 4-byte units, in two parts */
    struct sass_word stack_setups[2];     /* the ways to load R1; without scheduling bits */
    uint16_t constant_window;             /* where bank 0 has the generic address of bank 3 */
    uint8_t zero_uniform;                 /* URZ */
    uint16_t weak_orders; /* a bit for each value of FIELD_MEMORY_ORDER that may read stale data */
    uint8_t alu_stall;    /* cycles after which any instruction may read a result */
    bool has_assembled_kernels; /* in NVIDIA's libraries; they set no stack pointer */
    bool lacks_uniforms;
    bool has_descriptors; /* see access_form.is_descriptor */
    uint16_t late_units;  /* the traits that mean LATE_RESULT here */
    struct sass_forms forms;
    const struct opcode *opcodes[OPERATION_COUNT]; /* by FIELD_OPERATION; NULL if unknown */
};
