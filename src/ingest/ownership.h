/* Whose code a frame is. docs/reports.md states the rules for users. */
#pragma once

#include "base/frame_kinds.h"

#include <stdbool.h>

/* `has_user_caller`: a frame further out is the user's. */
enum frame_owner ownership_of_python(const char *path, bool has_user_caller);

/* `function` is demangled. It and `source` may be NULL. */
enum frame_owner ownership_of_native(const char *binary, const char *function, const char *source);
