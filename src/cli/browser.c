#include "cli/browser.h"

#include "base/clock.h"

#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    /* An opener that fails does so at once; a browser that was not yet running never returns. */
    PATIENCE_MS = 1000,
    WSLPATH_PATIENCE_MS = 10000,
    STILL_RUNNING = -1,
    NOT_STARTED = 127,
    MOST_WORDS = 32,
};

struct file_names {
    char own[PATH_MAX];
    char windows[2 * PATH_MAX]; /* empty outside WSL */
};

/* In a session of its own, so that it outlives the terminal. `output` is -1 for nowhere. */
static bool spawn(const char *const *argv, int output, pid_t *child) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
    if (output >= 0)
        posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    int cause = posix_spawnp(child, argv[0], &actions, &attributes, (char *const *)argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return !cause;
}

/* Its exit status, or one of STILL_RUNNING and NOT_STARTED. */
static int run(const char *const *argv, int output, unsigned patience_ms) {
    pid_t child;
    int status = 0;
    if (!spawn(argv, output, &child))
        return NOT_STARTED;
    uint64_t deadline = clock_now_ns() + patience_ms * NS_PER_MS;
    while (!waitpid(child, &status, WNOHANG)) {
        if (clock_now_ns() > deadline)
            return STILL_RUNNING;
        clock_sleep_ns(5 * NS_PER_MS);
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

/* Only WSL has wslpath, so this is also the test for it. */
static void find_windows_name(struct file_names *names) {
    int output = memfd_create("wslpath", MFD_CLOEXEC);
    if (output < 0)
        return;
    if (!run((const char *[]){"wslpath", "-w", names->own, NULL}, output, WSLPATH_PATIENCE_MS) &&
        pread(output, names->windows, sizeof names->windows - 1, 0) > 0)
        names->windows[strcspn(names->windows, "\r\n")] = '\0';
    close(output);
}

static bool ends_in_any_case(const char *text, const char *ending) {
    size_t length = strlen(text), wanted = strlen(ending);
    return length >= wanted && !strcasecmp(text + length - wanted, ending);
}

/* `words` has room for one more. A word "%s" stands for the file, which otherwise comes last. */
static bool try_words(const char **words, size_t count, const struct file_names *names) {
    const char *file =
        names->windows[0] && ends_in_any_case(words[0], ".exe") ? names->windows : names->own;
    size_t place = 1;
    while (place < count && strcmp(words[place], "%s") != 0)
        place++;
    words[place] = file;
    int status = run(words, -1, PATIENCE_MS);
    /* Explorer exits with 1 when it has succeeded. */
    return status == 0 || status == STILL_RUNNING ||
           (status == 1 && ends_in_any_case(words[0], "explorer.exe"));
}

static bool try_program(const char *program, const struct file_names *names) {
    return try_words((const char *[]){program, NULL, NULL}, 1, names);
}

/* No shell reads it. It is a program's path, which may have spaces, or else words. */
static bool try_command(char *command, const struct file_names *names) {
    if (strchr(command, '/') && !access(command, X_OK))
        return try_program(command, names);
    const char *words[MOST_WORDS + 2] = {0};
    size_t count = 0;
    for (char *word; count < MOST_WORDS && (word = strsep(&command, " "));)
        if (*word)
            words[count++] = word;
    return count && try_words(words, count, names);
}

static bool try_chosen(const struct file_names *names) {
    const char *chosen = getenv("BROWSER");
    char *commands = chosen ? strdup(chosen) : NULL, *rest = commands;
    bool done = false;
    while (!done && rest)
        done = try_command(strsep(&rest, ":"), names);
    free(commands);
    return done;
}

/* Windows' folders need not be on the PATH. */
static bool try_windows(const struct file_names *names) {
    return names->windows[0] &&
           (try_program("explorer.exe", names) ||
            try_program("/mnt/c/Windows/explorer.exe", names) || try_program("wslview", names));
}

/* Without a display, xdg-open would start a text browser. */
static bool try_desktop(const struct file_names *names) {
    const char *x11 = getenv("DISPLAY"), *wayland = getenv("WAYLAND_DISPLAY");
    return ((x11 && *x11) || (wayland && *wayland)) && try_program("xdg-open", names);
}

bool browser_open(const char *path, struct error *error) {
    struct file_names names = {0};
    if (!realpath(path, names.own))
        return FAIL(error, "cannot find %s to open it", path);
    find_windows_name(&names);
    return try_chosen(&names) || try_windows(&names) || try_desktop(&names) ||
           FAIL(error, "no browser could be started; set BROWSER, or copy %s to where one is",
                names.own);
}
