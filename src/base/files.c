#include "base/files.h"

#include "base/vec.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

char *text_format(const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return length < 0 ? NULL : text;
}

bool starts_with(const char *text, const char *start) {
    return !strncmp(text, start, strlen(start));
}

bool ends_with(const char *text, const char *ending) {
    size_t length = strlen(text), ending_length = strlen(ending);
    return length >= ending_length && !strcmp(text + length - ending_length, ending);
}

bool file_write_all(int fd, const void *bytes, size_t size) {
    for (const char *next = bytes; size;) {
        ssize_t written = TEMP_FAILURE_RETRY(write(fd, next, size));
        if (written < 0)
            return false;
        next += written;
        size -= written;
    }
    return true;
}

/* Reads to the end rather than to the stated size, which is 0 under /proc. */
static char *read_to_end(int fd, size_t limit, size_t *size) {
    VEC(char) text = {0};
    while (VEC_RESERVE(&text, text.count + 4097)) {
        ssize_t got =
            TEMP_FAILURE_RETRY(read(fd, text.items + text.count, text.capacity - text.count - 1));
        if (got < 0)
            break;
        if (got == 0) {
            text.items[text.count] = '\0';
            if (size)
                *size = text.count;
            return text.items;
        }
        text.count += got;
        if (text.count > limit) {
            errno = EFBIG;
            break;
        }
    }
    VEC_FREE(&text);
    return NULL;
}

char *file_read(const char *path, size_t limit, size_t *size, struct error *error) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    char *text = fd < 0 ? NULL : read_to_end(fd, limit, size);
    if (!text)
        error_format(error, "cannot read %s: %s", path, strerror(errno));
    if (fd >= 0)
        close(fd);
    return text;
}

static const char *obstacle_to_mapping(int fd, struct mapped_file *file) {
    struct stat status;
    if (fd < 0 || fstat(fd, &status))
        return strerror(errno);
    if (!S_ISREG(status.st_mode))
        return S_ISDIR(status.st_mode) ? "it is a folder" : "it is not a regular file";
    void *bytes = status.st_size ? mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0) : "";
    if (bytes == MAP_FAILED)
        return strerror(errno);
    *file = (struct mapped_file){bytes, status.st_size};
    return NULL;
}

bool file_map(const char *path, struct mapped_file *file, struct error *error) {
    *file = (struct mapped_file){0};
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    const char *obstacle = obstacle_to_mapping(fd, file);
    if (fd >= 0)
        close(fd);
    return !obstacle || FAIL(error, "cannot read %s: %s", path, obstacle);
}

void file_unmap(struct mapped_file *file) {
    if (file->size)
        munmap((void *)file->bytes, file->size);
    *file = (struct mapped_file){0};
}

bool file_replace(const char *path, const void *bytes, size_t size, struct error *error) {
    char *draft = text_format("%s.XXXXXX", path);
    if (!draft)
        return FAIL_NO_MEMORY(error);
    int fd = mkostemp(draft, O_CLOEXEC);
    bool done = fd >= 0 && file_write_all(fd, bytes, size) && !fsync(fd) && !rename(draft, path);
    if (!done)
        error_format(error, "cannot write %s: %s", path, strerror(errno));
    if (fd >= 0) {
        close(fd);
        if (!done)
            unlink(draft);
    }
    free(draft);
    return done;
}

static bool make_folders(char *path) {
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    return !mkdir(path, 0700) || errno == EEXIST;
}

char *cache_folder(const char *name, struct error *error) {
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    char *path;
    if (cache && cache[0] == '/') {
        path = text_format("%s/cuprobe/%s", cache, name);
    } else if (home && home[0]) {
        path = text_format("%s/.cache/cuprobe/%s", home, name);
    } else {
        error_format(error, "there is no cache folder: neither XDG_CACHE_HOME nor HOME is set");
        return NULL;
    }
    if (path && make_folders(path))
        return path;
    error_format(error, "cannot make the cache folder %s: %s", path ? path : name, strerror(errno));
    free(path);
    return NULL;
}
