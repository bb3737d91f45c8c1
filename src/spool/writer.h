/* Writes a spool. Thread-safe. After a failed write it drops everything and the program runs on. */
#pragma once

#include "base/error.h"
#include "spool/format.h"

#include <stddef.h>

struct spool_writer;

/* Makes a file with a new name in `folder`. */
struct spool_writer *spool_writer_open(const char *folder, struct error *error);
void spool_writer_close(struct spool_writer *writer);

/*
 * For a process that records several times. It has no file at first, and drops records while it has
 * none, but each file that it begins starts with all the lasting records so far.
 */
struct spool_writer *spool_writer_for_series(struct error *error);
bool spool_writer_begin_file(struct spool_writer *writer, const char *folder, struct error *error);
void spool_writer_end_file(struct spool_writer *writer);

void spool_write(struct spool_writer *writer, enum spool_type type, const void *payload,
                 size_t size);
#define SPOOL_WRITE(writer, type, record) spool_write((writer), (type), (record), sizeof *(record))

/* The id of these bytes, which are written only the first time. Very long ones are cut. */
uint32_t spool_intern(struct spool_writer *writer, const void *bytes, size_t size);
/* 0 for NULL. */
uint32_t spool_intern_text(struct spool_writer *writer, const char *text);

void spool_flush(struct spool_writer *writer);
