/* Where a peer's results go, and the notes that go with them. */
#pragma once

#include "peers/layouts/events.h"

#include <stdio.h>

/*
 * Expands a peer's name for a file, in which % and `counter` is the first unused number, and adds
 * `ending` if it is not there. For the caller to free.
 */
char *peer_file_name(const char *pattern, char counter, const char *ending, struct error *error);

/* NULL gives `usual`. It takes the peers' words for stdout and stderr, and spares `import`. */
FILE *peer_open_log(const char *pattern, char counter, FILE *usual, const char *import,
                    struct error *error);
/* Takes NULL. False if anything could not be written. */
bool peer_close_log(FILE *log, struct error *error);

/* Runs a command, whose words have spaces between them, on what `write` writes. */
bool peer_pipe(const char *command,
               bool (*write)(const void *context, FILE *out, struct error *error),
               const void *context, struct error *error);

/* Says the report's warnings, and why any of these launches has no counts or only partial ones. */
void peer_say_warnings(const struct profile *profile, const launch_list *counted);
