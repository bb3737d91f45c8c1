/* Writes records as JSON. */
#pragma once

#include "output/records/record.h"

/* Writes the record's fields after a "{", and leaves the object open for more. */
void json_open_object(FILE *out, const struct record *record);

/* Starts a member that is a list, after another member. The caller closes it with "]". */
void json_start_list(FILE *out, const char *name);
void json_start_item(FILE *out, int64_t position);
record_writer json_write_item;
/* The same items, for launches. */
extern const struct row_form json_row_form;
