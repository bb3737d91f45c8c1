/* Frames, call sites and causes of idle time, in words. These hold text from the program. */
#pragma once

#include "analysis/profile.h"

struct site_words {
    char text[512];
};

/* "train.py:20", or "main+0x4f" without debug information. "(unknown)" for NULL. */
struct site_words site_label(const struct report_frame *frame);
/* The same with its function, or else a module or an operator: an entry of a flame graph. */
struct site_words frame_label(const struct report_frame *frame);
/* "blocks.*.attention (Attention)", or empty. */
struct site_words site_module(const struct call_site *site);
/* The line's text without its indent; empty unless its file was found. */
struct site_words site_source(const struct report_frame *frame);

/* A kernel's short name, or a kind of transfer. */
const char *use_label(const struct profile *profile, const struct stack_use *use);

/* "Host work" */
const char *idle_cause_title(enum idle_cause cause);
/* The same, or "Data loader". */
const char *idle_row_title(const struct idle_row *row);
