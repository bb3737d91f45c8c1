/* The words that trampolines are made of. Every target needs each of struct sass_forms. */
#include "base/vec.h"
#include "sass/tables.h"

// clang-format off
#define FORM(name, low, high) .at = offsetof(struct sass_forms, name), .word = {(low), (high)}

const struct form_row sass_form_rows[] = {
    {FORM(nop, 0x918, 0)},
    {FORM(branch, 0x947, 0x03800000)},
    {FORM(move_immediate, 0x802, 0xf00)},
    {FORM(move_uniform, 0xc02, 0x08000f00)},
    {FORM(add, 0x210, 0x07ffe0ff)},
    {FORM(add_immediate, 0x810, 0x07ffe0ff)},
    {FORM(and, 0x212, 0x078ec0ff)},
    {FORM(and_immediate, 0x812, 0x078ec0ff)},
    {FORM(shift_right, 0xff000819, 0x00011600)},
    {FORM(select_immediate, 0x807, 0)},
    {FORM(subtract, 0x8000000000000210, 0x07ffe0ff)},
    {FORM(shift_right_signed, 0xff000819, 0x00011400)},
    {FORM(multiply_wide, 0x225, 0x078e00ff)},
    {FORM(multiply_add_wide, 0x825, 0x078e0000)},
    {FORM(multiply_add_wide_signed, 0x825, 0x078e0200)},
    {FORM(read_special, 0x919, 0)},
    {FORM(count_bits, 0x309, 0)},
    {FORM(highest_bit, 0x300, 0x000e0000)},
    {FORM(compare, 0x20c, 0x00700070)},
    {FORM(compare_immediate, 0x80c, 0x00700070)},
    {FORM(copy_uniform_predicate, 0x81c, 0x03f0f008)},
    {FORM(save_predicates, 0x803, 0)},
    {FORM(restore_predicates, 0x804, 0)},
    {FORM(vote, 0x806, 0x000e0100)},
    {FORM(shuffle, 0x1f0000000589, 0x000e0000)},
    {FORM(match, 0x3a1, 0x000e8000)},
    {FORM(vote_all, 0xff0806, 0x00000000)},
    {FORM(xor, 0x212, 0x078e3cff)},
    {FORM(xor_immediate, 0x812, 0x078e3cff)},
    {FORM(shift_left_by, 0x219, 0x000006ff)},
    {FORM(shift_right_by, 0xff000219, 0x00011600)},
    {FORM(multiply_add, 0x824, 0x078e0200)},
    {FORM(read_clock_32, 0x805, 0x00005000)},
    {FORM(read_clock_64, 0x805, 0x00015000)},
    {FORM(to_uniform, 0x3c2, 0x000e0000), UNTIL(89)},
    {FORM(to_uniform, 0x2ca, 0x000e0000), FROM(90)},
    {FORM(subtract_uniform, 0x8000000000000c10, 0x0fffe0ff)},
    {FORM(add_to_uniform, 0x890, 0x0fffe000)},
    {FORM(compare_uniform, 0xc0c, 0x08700070)},
    {FORM(load_local_64, 0x983, 0x00100a00)},
    {FORM(store_local_64, 0x387, 0x00100a00)},
    {FORM(load_local_by_uniform, 0xff000983, 0x08100a00)},
    {FORM(store_local_by_uniform, 0xff000987, 0x08100a00)},
    {FORM(load_stack_top, 0x00000a0000000ab9, 0x800), UNTIL(90)},
    {FORM(load_stack_top, 0x00006f80ff0007ac, 0x08000800), FROM(100)},

    /* Global memory, without a descriptor as in NVIDIA's libraries. A later row wins. */
    {FORM(load_8, 0x381, 0x001e0100)},
    {FORM(load_32, 0x381, 0x001e0900)},
    {FORM(load_64, 0x381, 0x001e0b00)},
    {FORM(load_64_by_uniform, 0x981, 0x081e0b00)},
    {FORM(store_8, 0x386, 0x00100100)},
    {FORM(store_64, 0x386, 0x00100b00)},
    {FORM(reduce_add_64, 0x98e, 0x0010e500)},
    {FORM(reduce_max_64, 0x98e, 0x0110e500)},
    {FORM(fetch_add_32, 0x3a8, 0x001ee100)},

    /* Scopes and memory orders have other codes here. */
    {FORM(load_8, 0x381, 0x001ee100), UNTIL(75)},
    {FORM(load_32, 0x381, 0x001ee900), UNTIL(75)},
    {FORM(load_64, 0x381, 0x001eeb00), UNTIL(75)},
    {FORM(load_64_by_uniform, 0x981, 0x081eeb00), UNTIL(75)},
    {FORM(store_8, 0x386, 0x0010e100), UNTIL(75)},
    {FORM(store_64, 0x386, 0x0010eb00), UNTIL(75)},
    {FORM(reduce_add_64, 0x98e, 0x00114500), UNTIL(75)},
    {FORM(reduce_max_64, 0x98e, 0x01114500), UNTIL(75)},
    {FORM(fetch_add_32, 0x3a8, 0x001f4100), UNTIL(75)},

    /* These add URZ to the address. */
    {FORM(load_8, 0x3f00000981, 0x0c1e0100), SM(90, 90)},
    {FORM(load_32, 0x3f00000981, 0x0c1e0900), SM(90, 90)},
    {FORM(load_64, 0x3f00000981, 0x0c1e0b00), SM(90, 90)},
    {FORM(store_8, 0x986, 0x0c10013f), SM(90, 90)},
    {FORM(store_64, 0x986, 0x0c100b3f), SM(90, 90)},
    {FORM(reduce_add_64, 0x98e, 0x0c10e53f), SM(90, 90)},
    {FORM(reduce_max_64, 0x98e, 0x0d10e53f), SM(90, 90)},
    {FORM(fetch_add_32, 0x9a8, 0x081ee17f), SM(90, 90)},
};
const size_t sass_form_row_count = COUNT_OF(sass_form_rows);
// clang-format on
