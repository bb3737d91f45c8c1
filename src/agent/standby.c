#include "agent/standby.h"

#include "agent/hooks/hooks.h"
#include "agent/process/window.h"
#include "agent/queue/queues.h"
#include "agent/stacks/host_sampler.h"
#include "agent/trace/holdings.h"
#include "agent/trace/nvtx.h"

#include <dlfcn.h>
#include <string.h>

static struct error problem;

void cuprobe_stand_by(const char *command, const char *python) {
    session.standby.python = strdup(python);
    session.standby.command = session.standby.python ? strdup(command) : NULL;
}

static bool has_cuda_started(void) {
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    cu_result (*count_gpus)(int *) =
        driver ? (cu_result(*)(int *))dlsym(driver, "cuDeviceGetCount") : NULL;
    return count_gpus && count_gpus(&(int){0}) == CU_OK;
}

static void join_late(void) {
    InitializeInjection();
    session_problem("CUDA had started before `import cuprobe`, so what was loaded, allocated or "
                    "captured by then was not seen: those kernels have no code hash, that memory "
                    "is missing or has no line, and NVTX ranges and operators may be missing. "
                    "Import cuprobe first",
                    false);
}

static bool start(const char *folder, struct error *error) {
    if (!session.standby.command || !agent_is_running())
        return FAIL(error, "this process was forked after CUDA had started, so it cannot use CUDA");
    if (!agent_has_met_cuda() && has_cuda_started())
        join_late();
    if (agent_failure())
        return FAIL(error, "%s", agent_failure());
    if (!spool_writer_begin_file(session.spool, folder, error))
        return false;
    window_begin_block();
    agent_follow_window();
    holdings_catch_up();
    return true;
}

const char *cuprobe_start(const char *folder) {
    return start(folder, &problem) ? NULL : problem.message;
}

const char *cuprobe_stop(void) {
    struct error why;
    host_sampler_flush();
    nvtx_write_open_ranges();
    window_end_block();
    bool is_drained = !watch.active || queues_drain(NULL, &why);
    agent_flush_all();
    agent_follow_window();
    struct spool_end end = {clock_now_ns()};
    SPOOL_WRITE(session.spool, SPOOL_END, &end);
    spool_writer_end_file(session.spool);
    holdings_forget_told();
    window_forget_block();
    if (is_drained)
        return NULL;
    error_format(&problem, "the GPU had not finished %s, so the last launches may have no time",
                 capture_is_open() ? "because a graph was still being captured"
                                   : "20 s after the block, or a kernel had failed");
    return problem.message;
}
