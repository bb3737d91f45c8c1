#include "cli/python_api.h"

#include "base/clock.h"
#include "cli/commands.h"
#include "console/say.h"
#include "gpu/devices.h"
#include "ingest/timed_run.h"
#include "locate/cupti_fit.h"
#include "locate/cupti_places.h"
#include "locate/cupti_search.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Prints the path of a CUPTI for this Python, or why there is none. */
static int find_cupti(const char *python) {
    struct device_list list;
    struct error error;
    if (!devices_list(&list, &error)) {
        fputs(error.message, stdout);
        return EXIT_FAILURE;
    }
    char *account;
    char *cupti =
        cupti_find(&(struct cupti_request){NULL, python, list.devices, list.count}, &account);
    int status = cupti ? EXIT_SUCCESS : EXIT_FAILURE;
    char package[64];
    cupti_package_for(list.devices, list.count, package, sizeof package);
    if (cupti)
        printf("\n%s", cupti);
    else
        printf("found no usable CUPTI, NVIDIA's tracing library. Install one (" CUPTI_INSTALL
               " %s), or name its folder in " SETTING_CUPTI_PATH,
               package);
    free(account);
    free(cupti);
    return status;
}

static bool is_told_to_stop(int patience_ms) {
    return poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, patience_ms) > 0;
}

/* A warning on each line, and then a NUL. False without that: Python has died. */
static bool read_warnings(struct recording *recording) {
    char *text = NULL, *rest;
    size_t room = 0;
    ssize_t length = getdelim(&text, &room, '\0', stdin);
    bool is_whole = length > 0 && !text[length - 1];
    for (char *line = is_whole ? strtok_r(text, "\n", &rest) : NULL; line;
         line = strtok_r(NULL, "\n", &rest))
        recording_warn(recording, "%s", line);
    free(text);
    return is_whole;
}

/* Prints the folder for the spool, and reads that until Python writes to stdin. */
static bool record_into(struct recording *recording, const char *title, struct error *error) {
    struct spools *spools = spools_create(error);
    if (!spools)
        return false;
    struct run block = {.start_ns = clock_now_ns(), .wall_start_ns = clock_wall_ns()};
    dprintf(STDOUT_FILENO, "%s\n", spools_folder(spools));
    recording_follow(recording, &block, spools, is_told_to_stop);
    spools_remove(spools);
    store_set_run(recording->store,
                  &(struct store_run){"trace", title, block.wall_start_ns,
                                      (int64_t)(block.end_ns - block.start_ns), .exit_code = -1});
    return (read_warnings(recording) || FAIL(error, "Python ended inside the profile")) &&
           (!recording->failure.message[0] ||
            FAIL(error, "nothing could be recorded: %s", recording->failure.message));
}

static int record(const char *path, const char *title) {
    struct error error;
    signal(SIGPIPE, SIG_IGN);
    struct recording recording = {.store = store_create(path, false, &error)};
    bool done = recording.store && record_into(&recording, title, &error);
    if (done)
        done = store_commit(recording.store, &error);
    else
        store_discard(recording.store);
    recording_free(&recording);
    return done ? EXIT_SUCCESS : say_failure(&error, EXIT_FAILURE);
}

int python_api_run(int count, char **words) {
    if (count == 2 && !strcmp(words[0], "cupti"))
        return find_cupti(words[1]);
    if (count == 3 && !strcmp(words[0], "record"))
        return record(words[1], words[2]);
    say(PYTHON_API_FLAG " is for cuprobe's Python package. To profile a script: cuprobe python3 "
                        "SCRIPT");
    return EXIT_MISUSE;
}
