#pragma once

#include "base/error.h"

#include <stddef.h>

/* A newly allocated string, or NULL when memory runs out. */
char *text_format(const char *format, ...) PRINTF_LIKE(1);

bool starts_with(const char *text, const char *start);
bool ends_with(const char *text, const char *ending);

/* Retries short and interrupted writes. Leaves errno set on failure. */
bool file_write_all(int fd, const void *bytes, size_t size);

/* The whole file and a NUL, for the caller to free. `size` may be NULL. */
char *file_read(const char *path, size_t limit, size_t *size, struct error *error);

struct mapped_file {
    const void *bytes;
    size_t size;
};

/* Maps a regular file for reading. Unmapping a zeroed one does nothing. */
bool file_map(const char *path, struct mapped_file *file, struct error *error);
void file_unmap(struct mapped_file *file);

/* Readers see the old file or the new one, never a part. */
bool file_replace(const char *path, const void *bytes, size_t size, struct error *error);

/* Makes cuprobe's folder `name` in the user's cache and returns its path, to be freed. */
char *cache_folder(const char *name, struct error *error);
