/* The agent's entry points for CUDA and NVTX. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define EXPORTED __attribute__((visibility("default")))

/* The driver calls this from the first cuInit, having read CUDA_INJECTION64_PATH. */
EXPORTED int InitializeInjection(void);

/* Each library that embeds NVTX calls this at its first use, perhaps before CUDA starts. */
EXPORTED int InitializeInjectionNvtx2(const void *(*get_export_table)(uint32_t id));

/* Starts the agent in this process if need be. False while nothing may be recorded. */
bool agent_is_running(void);
bool agent_has_met_cuda(void);
/* Why no back end could be started, or NULL. */
const char *agent_failure(void);
/* Delivers every event, finished or not. */
void agent_flush_all(void);
/* On standby, the GPU's work is timed only while the window is open. */
void agent_follow_window(void);
