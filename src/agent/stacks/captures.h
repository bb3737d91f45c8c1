/* Tells the command from where the kernels of a graph were captured. */
#pragma once

#include "agent/hooks/hooks.h"

/* Before a capture begins, and after it has ended. `graph` is NULL if it gave none. */
void captures_begin(void);
void captures_end(cu_graph graph);
void captures_add_launch(const struct hook_launch *launch);

/* The graph was instantiated as this, or has updated it. */
void captures_graph_built(cu_graph_exec exec, cu_graph graph);
void captures_graph_launched(cu_graph_exec exec, uint32_t correlation);
/* `handle` is a graph or an instance of one. */
void captures_drop(const void *handle);
