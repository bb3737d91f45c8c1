/* The agent's entry points for the Python package, which calls them from one thread at a time. */
#pragma once

#include "agent/agent.h"

/* Before CUDA starts, if that can be. From now on the agent records only when it is told to. */
EXPORTED void cuprobe_stand_by(const char *command, const char *python);

/* Begins a spool in `folder`. NULL, or why it could not. */
EXPORTED const char *cuprobe_start(const char *folder);
/* Waits for the GPU and ends the spool. NULL, or a warning. */
EXPORTED const char *cuprobe_stop(void);
