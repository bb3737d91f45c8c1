/* Which of an SM's pipes an instruction takes, and for how long. */
#pragma once

#include "sass/decode.h"

struct pipe_use {
    enum metric_id instructions; /* counts the pipe's instructions */
    enum metric_id cycles;       /* METRIC_COUNT for a pipe without a share */
    unsigned amount;             /* of cycles, for each warp; 0 if only the run would tell */
};

/* Remembers each operation's row. Zero it and set `arch`. */
struct pipe_reader {
    const struct sass_arch *arch;
    const struct pipe_row *rows[OPERATION_COUNT];
};

struct pipe_use sass_pipe_of(struct pipe_reader *reader,
                             const struct sass_instruction *instruction);
