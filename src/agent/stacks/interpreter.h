/* The CPython in this process, and where its structures keep what a stack is made of. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Offsets in bytes. 0 for `owner`, `inner_link` or `copy_index`: this version has none. */
struct python_layout {
    uint8_t minor;
    bool is_free_threaded;
    uint16_t top_link, inner_link;                  /* from a thread's state to its top frame */
    uint16_t caller, code, position, owner, locals; /* in a frame */
    uint16_t copy_index; /* which thread's copy of the bytecode it runs */
    uint16_t file, name, first_line, line_table, bytecode; /* in a code object */
    uint16_t type, length;   /* in any object; in a string or bytes, whose hash follows */
    uint16_t ascii, unicode; /* a string's text */
    uint8_t state_shift;     /* to a string's kind */
};

struct interpreter {
    struct python_layout layout;
    uintptr_t code_type;
};

extern struct interpreter interpreter;

/* Looks once, outside any callback. An unknown version is a message for the user, and false. */
bool interpreter_find(void);

/* The calling thread's state. 0 if it has none, or if no known Python is running. */
uintptr_t interpreter_thread_state(void);
bool interpreter_is_running(void);
