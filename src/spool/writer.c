#include "spool/writer.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/map.h"
#include "base/vec.h"
#include "spool/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_PENDING_BYTES = 8 << 20, /* then whoever adds a record writes them out */
    PREFETCH_BYTES = 512,
    PIPE_BYTES = 1 << 20,
};

#define PIPE_PATIENCE_NS (10 * NS_PER_SECOND)

typedef VEC(char) buffer;

/* Records go into one buffer while the other is written out, so that no launch waits for the disk.
 */
struct spool_writer {
    pthread_mutex_t lock;    /* around this group */
    buffer pending, lasting; /* the second only in a series */
    bool is_series, has_file, lacks_memory;
    struct map blob_ids; /* by hash of the content */
    uint32_t blob_count;

    pthread_mutex_t file_lock; /* taken first */
    buffer leaving;
    char *path;
    int fd;
    struct stat identity;
    bool overflows, failed;
};

static bool adopt(struct spool_writer *writer, int fd) {
    writer->fd = fd;
    return fd >= 0 && !fstat(fd, &writer->identity);
}

/* A program may close every descriptor and reuse the number; its files must not get our bytes. */
static bool still_ours(const struct spool_writer *writer) {
    struct stat now;
    return !fstat(writer->fd, &now) && now.st_dev == writer->identity.st_dev &&
           now.st_ino == writer->identity.st_ino;
}

/* Opened for reading too, a pipe neither blocks here nor ever raises SIGPIPE. */
static bool have_descriptor(struct spool_writer *writer) {
    return still_ours(writer) ||
           adopt(writer, open(writer->path, O_RDWR | O_APPEND | O_NONBLOCK | O_CLOEXEC));
}

/* Returns how much was written. The signal for passing RLIMIT_FSIZE would kill the program. */
static size_t write_without_signal(int fd, const char *bytes, size_t size) {
    sigset_t too_large, mask;
    sigemptyset(&too_large);
    sigaddset(&too_large, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &too_large, &mask);
    size_t done = 0;
    for (ssize_t more; done < size; done += more)
        if ((more = TEMP_FAILURE_RETRY(write(fd, bytes + done, size - done))) <= 0)
            break;
    int cause = errno;
    if (done < size && cause == EFBIG)
        sigtimedwait(&too_large, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    errno = cause;
    return done;
}

static bool open_overflow(struct spool_writer *writer) {
    char *path = text_format("%s" OVERFLOW_SUFFIX, writer->path);
    if (!path)
        return false;
    close(writer->fd);
    free(writer->path);
    writer->path = path;
    writer->overflows = true;
    writer->fd = -1;
    if (mkfifo(path, 0600) || !have_descriptor(writer))
        return false;
    fcntl(writer->fd, F_SETPIPE_SZ, PIPE_BYTES);
    return true;
}

/* What is still in the pipe would end with this process. */
static bool await_empty_pipe(int fd) {
    int left = 0;
    for (uint64_t end = clock_now_ns() + PIPE_PATIENCE_NS;
         !ioctl(fd, FIONREAD, &left) && left && clock_now_ns() < end;)
        clock_sleep_ns(NS_PER_MS);
    return !left;
}

static bool write_out(struct spool_writer *writer, const char *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        if (!have_descriptor(writer))
            return false;
        done += write_without_signal(writer->fd, bytes + done, size - done);
        bool goes_on = done == size || errno == EAGAIN || (errno == EFBIG && open_overflow(writer));
        if (!goes_on || (writer->overflows && !await_empty_pipe(writer->fd)))
            return false;
    }
    return true;
}

void spool_flush(struct spool_writer *writer) {
    pthread_mutex_lock(&writer->file_lock);
    pthread_mutex_lock(&writer->lock);
    buffer full = writer->pending;
    writer->pending = writer->leaving;
    pthread_mutex_unlock(&writer->lock);
    writer->failed = writer->failed || !write_out(writer, full.items, full.count);
    full.count = 0;
    writer->leaving = full;
    pthread_mutex_unlock(&writer->file_lock);
}

/* NULL from the first time that memory runs out. */
static char *extend(struct spool_writer *writer, buffer *pending, size_t size) {
    writer->lacks_memory =
        writer->lacks_memory || !VEC_RESERVE(pending, pending->count + size + PREFETCH_BYTES);
    if (writer->lacks_memory)
        return NULL;
    char *place = pending->items + pending->count;
    pending->count += size;
    __builtin_prefetch(place + PREFETCH_BYTES, 1);
    return place;
}

static void append_to(struct spool_writer *writer, buffer *records, enum spool_type type,
                      const void *payload, size_t size, const void *tail, size_t tail_size) {
    struct spool_frame frame = {type, size + tail_size};
    size_t padding = -frame.size % 8;
    char *place = extend(writer, records, sizeof frame + frame.size + padding);
    if (!place)
        return;
    place = mempcpy(mempcpy(place, &frame, sizeof frame), payload, size);
    if (tail_size)
        place = mempcpy(place, tail, tail_size);
    memset(place, 0, padding);
}

static void append_record(struct spool_writer *writer, enum spool_type type, const void *payload,
                          size_t size, const void *tail, size_t tail_size) {
    if (writer->has_file)
        append_to(writer, &writer->pending, type, payload, size, tail, tail_size);
    if (writer->is_series && spool_type_is_lasting(type))
        append_to(writer, &writer->lasting, type, payload, size, tail, tail_size);
}

static void unlock(struct spool_writer *writer) {
    bool is_full = writer->pending.count > MOST_PENDING_BYTES;
    pthread_mutex_unlock(&writer->lock);
    if (is_full)
        spool_flush(writer);
}

static bool create_file(struct spool_writer *writer, const char *folder) {
    /* The pid alone is not unique: exec keeps it, and containers repeat it. */
    writer->path = text_format("%s/%d-XXXXXX" SPOOL_SUFFIX, folder, getpid());
    return writer->path && adopt(writer, mkostemps(writer->path, strlen(SPOOL_SUFFIX), O_CLOEXEC));
}

static struct spool_writer *make_writer(bool is_series, struct error *error) {
    struct spool_writer *writer = calloc(1, sizeof *writer);
    if (!writer) {
        error_format(error, "out of memory");
        return NULL;
    }
    /* It is held for nanoseconds, and a sleep would cost a launch microseconds. */
    writer->lock = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
    pthread_mutex_init(&writer->file_lock, NULL);
    writer->is_series = is_series;
    writer->fd = -1;
    return writer;
}

struct spool_writer *spool_writer_for_series(struct error *error) {
    return make_writer(true, error);
}

static void queue_opening(struct spool_writer *writer) {
    struct spool_header header = {.version = SPOOL_VERSION};
    memcpy(header.magic, SPOOL_MAGIC, sizeof header.magic);
    pthread_mutex_lock(&writer->lock);
    char *place = extend(writer, &writer->pending, sizeof header + writer->lasting.count);
    if (place)
        place = mempcpy(place, &header, sizeof header);
    if (place && writer->lasting.count)
        memcpy(place, writer->lasting.items, writer->lasting.count);
    writer->has_file = true;
    pthread_mutex_unlock(&writer->lock);
}

bool spool_writer_begin_file(struct spool_writer *writer, const char *folder, struct error *error) {
    pthread_mutex_lock(&writer->file_lock);
    free(writer->path);
    writer->failed = writer->overflows = false;
    bool is_made = create_file(writer, folder) ||
                   FAIL(error, "cannot write in %s: %s", folder, strerror(errno));
    if (is_made)
        queue_opening(writer);
    pthread_mutex_unlock(&writer->file_lock);
    return is_made;
}

void spool_writer_end_file(struct spool_writer *writer) {
    pthread_mutex_lock(&writer->lock);
    writer->has_file = false;
    pthread_mutex_unlock(&writer->lock);
    spool_flush(writer);
    pthread_mutex_lock(&writer->file_lock);
    if (still_ours(writer))
        close(writer->fd);
    writer->fd = -1;
    pthread_mutex_unlock(&writer->file_lock);
}

struct spool_writer *spool_writer_open(const char *folder, struct error *error) {
    struct spool_writer *writer = make_writer(false, error);
    if (!writer || spool_writer_begin_file(writer, folder, error))
        return writer;
    spool_writer_close(writer);
    return NULL;
}

void spool_writer_close(struct spool_writer *writer) {
    if (!writer)
        return;
    spool_writer_end_file(writer);
    free(writer->path);
    VEC_FREE(&writer->lasting);
    VEC_FREE(&writer->pending);
    VEC_FREE(&writer->leaving);
    pthread_mutex_destroy(&writer->file_lock);
    map_free(&writer->blob_ids);
    pthread_mutex_destroy(&writer->lock);
    free(writer);
}

void spool_write(struct spool_writer *writer, enum spool_type type, const void *payload,
                 size_t size) {
    pthread_mutex_lock(&writer->lock);
    append_record(writer, type, payload, size, NULL, 0);
    unlock(writer);
}

uint32_t spool_intern(struct spool_writer *writer, const void *bytes, size_t size) {
    if (size > SPOOL_MAX_BLOB)
        size = SPOOL_MAX_BLOB;
    uint64_t hash = hash_bytes(bytes, size, 0);
    pthread_mutex_lock(&writer->lock);
    const uint64_t *known = map_find(&writer->blob_ids, hash);
    struct spool_blob blob = {.id = known ? *known : ++writer->blob_count};
    if (!known) {
        append_record(writer, SPOOL_BLOB, &blob, sizeof blob, bytes, size);
        /* If memory is short, the blob is merely written again next time. */
        map_put(&writer->blob_ids, hash, blob.id);
    }
    unlock(writer);
    return blob.id;
}

uint32_t spool_intern_text(struct spool_writer *writer, const char *text) {
    return text ? spool_intern(writer, text, strlen(text)) : 0;
}
