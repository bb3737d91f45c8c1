#include "sass/stack_pointer.h"

#include "sass/operands.h"
#include "sass/tables.h"

/* No pair starts at R0, as R1 is never its second. */
static bool names_pointer(const struct operand_list *list) {
    for (const struct operand *each = list->items; each < list->items + list->count; each++)
        if (each->first == STACK_POINTER)
            return true;
    return false;
}

static bool is_spill(struct sass_word word) {
    unsigned operation = field_get(word, FIELD_OPERATION);
    return (operation == LDL || operation == STL) && field_get(word, FIELD_RA) == STACK_POINTER;
}

bool sass_stack_pointer_is_fixed(const struct sass_program *program, size_t *last_set) {
    struct operand_reader reader = {.arch = program->arch};
    size_t first_block_end = sass_block_end(program, 0);
    bool has_spilled = false;
    *last_set = 0;
    for (size_t i = 1; i < program->count; i++) {
        const struct sass_instruction *instruction = &program->steps[i].instruction;
        struct sass_operands operands = sass_operands_of(&reader, instruction);
        bool sets = names_pointer(&operands.results);
        /* Here the one frame opens. */
        if (sets && !*last_set && !has_spilled && i < first_block_end &&
            instruction->guard == ALWAYS && !(instruction->traits & LATE_RESULT))
            *last_set = i;
        else if (sets || names_pointer(&operands.sources))
            return false;
        has_spilled |= is_spill(instruction->word);
        if (is_spill(instruction->word) && field_get(instruction->word, FIELD_HAS_UNIFORM))
            return false;
    }
    return sass_sets_stack_pointer(program->arch, program->steps[0].instruction.word);
}

struct sass_word sass_without_stack_pointer(const struct sass_arch *arch, struct sass_word word,
                                            uint8_t uniform) {
    if (!is_spill(word))
        return word;
    bool loads = field_get(word, FIELD_OPERATION) == LDL;
    struct sass_word form =
        loads ? arch->forms.load_local_by_uniform : arch->forms.store_local_by_uniform;
    field_set(&word, FIELD_FORM, field_get(form, FIELD_FORM));
    field_set(&word, FIELD_HAS_UNIFORM, 1);
    field_set(&word, FIELD_RA, RZ);
    field_set(&word, loads ? FIELD_RB : FIELD_RC, uniform);
    return word;
}
