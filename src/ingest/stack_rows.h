/* Stores the call stacks of one process, with names and lines for its native frames. */
#pragma once

#include "ingest/recording.h"

/* Zeroed, it has none. */
struct stack_rows {
    VEC(struct stack_row) list; /* by the spool's id, from 1 */
};

void stack_rows_take(struct stack_rows *rows, struct recording *recording,
                     const struct spool_reader *reader, const struct spool_stack *record);
/* 0 for an id that was not defined. */
store_id stack_rows_find(const struct stack_rows *rows, uint32_t id);
void stack_rows_free(struct stack_rows *rows);

/* For a stack that does not come from the agent. Begin with a zeroed row, and go inwards. */
struct stack_row {
    store_id row;
    bool has_user;
    struct store_frame frame; /* the innermost, without its texts */
    store_id caller;
    const char *symbol; /* of a native frame, or NULL */
};

void stack_rows_add_python(struct recording *recording, struct stack_row *stack, const char *path,
                           const char *function, uint32_t line);
