#include "agent/hooks/cupti/cupti_backend.h"

#include "agent/hooks/cupti/api.h"
#include "agent/hooks/cupti/callbacks.h"
#include "agent/hooks/cupti/guest.h"
#include "agent/hooks/cupti/guest_records.h"
#include "agent/hooks/cupti/timed_records.h"
#include "base/tool.h"
#include "spool/settings.h"

#include <link.h>
#include <stdio.h>
#include <string.h>

enum {
    SEARCH_LIMIT_SECONDS = 120
};

static int find_mapped_cupti(struct dl_phdr_info *object, size_t size, void *result) {
    (void)size;
    struct backend_info *info = result;
    const char *slash = strrchr(object->dlpi_name, '/'),
               *file = slash ? slash + 1 : object->dlpi_name;
    /* Wheels may rename their copy to libcupti-HASH.so. */
    if (strncmp(file, "libcupti.so", 11) != 0 && strncmp(file, "libcupti-", 9) != 0)
        return 0;
    snprintf(info->library, sizeof info->library, "%s", object->dlpi_name);
    return 1;
}

static bool attach(struct backend_info *info, struct error *error) {
    if (cupti_open(&cupti_api, info->library, error) &&
        CUPTI_TRY(&cupti_api, error, cuptiGetVersion, &info->version) && cupti_watch_calls(error))
        return true;
    return FAIL(error, "%s, with %s. %s--backend events needs no CUPTI", error->message,
                info->library, session.standby.command ? "The command's " : "");
}

/* No command has searched for a program that the Python package profiles, so one does now. */
static bool attach_to_sought(struct backend_info *info, struct error *error) {
    const char *words[] = {session.standby.command, "--python", "cupti", session.standby.python,
                           NULL};
    struct tool_output said;
    if (!tool_run(words, SEARCH_LIMIT_SECONDS, &said, error))
        return false;
    const char *last_line = strrchr(said.text, '\n');
    if (said.status || !last_line)
        return FAIL(error, "%s", said.text);
    snprintf(info->library, sizeof info->library, "%s", last_line + 1);
    return attach(info, error);
}

/* A second copy beside the program's own would be a second profiler, so that one comes first. */
static bool attach_to_best(struct backend_info *info, struct error *error) {
    if (dl_iterate_phdr(find_mapped_cupti, info))
        return attach(info, error);
    if (session.standby.command)
        return attach_to_sought(info, error);
    error_format(error, "no CUPTI was found");
    for (const char *next = getenv(SETTING_CUPTI); next && *next;) {
        int length = (int)strcspn(next, "\n");
        snprintf(info->library, sizeof info->library, "%.*s", length, next);
        if (attach(info, error))
            return true;
        next += length + (next[length] == '\n');
    }
    return false;
}

static bool start(struct backend_info *info, struct error *error) {
    if (!attach_to_best(info, error) || !cupti_watch_activity(error))
        return false;
    guest_admit(info->library);
    guest_admit_to_records(info->library);
    watch.active = true;
    return true;
}

static void flush(bool final) {
    cupti_read_clocks();
    if (watch.active && watch.wishes.times)
        cupti_api.cuptiActivityFlushAll(final ? CUPTI_FLUSH_FORCED : 0);
}

/* CUPTI stays attached: cuptiFinalize races with the program's other threads. */
static void withdraw(void) {
    host_disable_kinds();
    host_disable_all();
}

static void set_timing(bool on) {
    struct error error;
    if (!on)
        host_disable_kinds();
    else if (!cupti_enable_timing(&error))
        session_problem(error.message, false);
}

const struct backend cupti_backend = {.name = BACKEND_CUPTI,
                                      .start = start,
                                      .flush = flush,
                                      .hide_stream = cupti_hide_stream,
                                      .withdraw = withdraw,
                                      .set_timing = set_timing};
