/* One run of the program with the agent in it. */
#pragma once

#include "run/pytorch.h"
#include "run/spools.h"
#include "run/window.h"

#include <sys/types.h>

/* What a report keeps of a source file, besides its path. */
enum source_choice {
    SOURCE_HASH,
    SOURCE_TEXT,
    SOURCE_NOTHING,
};

/* What stays the same from run to run. */
struct target {
    char *program;     /* the file to run */
    char *const *argv; /* as the user gave it */
    char *agent;
    char *cupti;                            /* NULL: the back end is events */
    char *rules, *trusted_archs;            /* settings for the agent, or NULL */
    const char *metrics, *passes;           /* likewise */
    const char *capture_range, *captures;   /* likewise */
    const char *count_from;                 /* likewise */
    char failed_passes[64], usable_l2[256]; /* likewise, or empty */
    struct window_plan window;
    bool start_paused, omits_calls;
    bool names_operators; /* --pytorch */
    bool every_launch, verifies;
    enum source_choice source;
};

struct run {
    const char *name;         /* RUN_NAMED_TRACE or one of its kin */
    int input;                /* a descriptor to be the program's stdin, or -1 */
    int output;               /* one to be its stdout and stderr, or -1 */
    const char *slow_kernels; /* a setting for the agent, or NULL */
    struct spool_sink sink;
    uint64_t limit_ns;         /* after which the program is killed; 0: none */
    uint64_t silence_limit_ns; /* the same, from its last record */

    /* Set by run_program, the first before any record reaches the sink. */
    uint64_t start_ns, end_ns;
    int64_t wall_start_ns;
    int exit_code, signal; /* `signal` is 0 unless one ended the program */
    bool timed_out;
    bool is_running; /* the window has ended before the program, whose end is left to run_await */
    struct pytorch_outcome pytorch;

    /* Private. */
    pid_t child;
    struct spools *spools;
    int note;
};

/* The Python package names its agent in the environment, and a notebook's commands inherit that. */
void run_drop_idle_agent(void);

/* This executable's agent, to be freed. Fails too if another tool is being injected. */
char *run_find_agent(struct error *error);

/* False if the program did not start; `exit_code` is then the one for cuprobe to give. */
bool run_program(struct run *run, const struct target *target, struct error *error);
void run_await(struct run *run);
