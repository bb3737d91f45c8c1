/* NVTX ranges. The agent serves NVTX itself, so they work before CUDA starts and with any hooks. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* `is_running` starts the agent if need be, as in a forked child. */
int nvtx_attach(const void *(*get_export_table)(uint32_t id), bool (*is_running)(void));

/* At exit: ranges that were never closed end now. */
void nvtx_close_open_ranges(void);
/* At the end of a block: they are written as if they ended now, and stay open. */
void nvtx_write_open_ranges(void);

/* In a forked child: the open ranges are the parent's. */
void nvtx_forget_ranges(void);
