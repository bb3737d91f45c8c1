#include "agent/stacks/interpreter.h"

#include "agent/process/session.h"
#include "base/files.h"
#include "base/vec.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

// clang-format off
static const struct python_layout layouts[] = {
    /*          state   frame                     code                     object  string */
    {9,  false, 24, 0,  24, 32, 104, 0,  360, 0,  104, 112, 40, 120, 0,    8,  16, 48, 72, 2},
    {10, false, 24, 0,  24, 32, 96,  0,  352, 0,  104, 112, 40, 120, 0,    8,  16, 48, 72, 2},
    {11, false, 56, 8,  48, 32, 56,  0,  72,  0,  112, 128, 72, 136, 184,  8,  16, 48, 72, 2},
    {12, false, 56, 0,  8,  0,  56,  70, 72,  0,  112, 128, 68, 136, 192,  8,  16, 40, 56, 2},
    {13, false, 72, 0,  8,  0,  56,  70, 72,  0,  112, 128, 68, 136, 200,  8,  16, 40, 56, 2},
    {13, true,  72, 0,  8,  0,  56,  70, 72,  0,  128, 144, 84, 152, 216,  24, 32, 56, 72, 2},
    {14, false, 72, 0,  8,  0,  56,  74, 80,  0,  112, 128, 68, 136, 208,  8,  16, 40, 56, 2},
    {14, true,  72, 0,  8,  0,  56,  78, 80,  72, 128, 144, 84, 152, 232,  24, 32, 56, 72, 8},
};
// clang-format on

struct interpreter interpreter;

static int (*is_initialized)(void);
static void *(*_Atomic state_of_thread)(void); /* set last */

/* From 3.13, the runtime begins with a table of its own offsets, for debuggers. */
static bool agrees_with_runtime(const struct python_layout *layout, const uint64_t *runtime) {
    if (layout->minor < 13)
        return true;
    const uint64_t *top = &runtime[layout->minor == 13 ? 23 : 26];
    return !memcmp(runtime, "xdebugpy", 8) && runtime[2] == layout->is_free_threaded &&
           top[0] == layout->top_link && top[6] == layout->caller &&
           top[layout->minor == 13 ? 12 : 14] == layout->file;
}

/* A build that traces references has longer ones. */
static bool has_plain_objects(const struct python_layout *layout) {
    void *const *type = dlsym(RTLD_DEFAULT, "PyType_Type");
    return type && type[layout->type / sizeof *type] == type;
}

static const struct python_layout *layout_of(const char *version) {
    const uint64_t *runtime = dlsym(RTLD_DEFAULT, "_PyRuntime");
    if (!runtime || !starts_with(version, "3."))
        return NULL;
    long minor = strtol(version + 2, NULL, 10);
    /* Layouts are settled with the first release candidate. */
    char stage = version[strspn(version, "0123456789.")];
    bool is_free_threaded = strstr(version, "free-threading");
    for (const struct python_layout *layout = layouts; layout < layouts + COUNT_OF(layouts);
         layout++)
        if (layout->minor == minor && layout->is_free_threaded == is_free_threaded &&
            stage != 'a' && stage != 'b' && agrees_with_runtime(layout, runtime) &&
            has_plain_objects(layout))
            return layout;
    return NULL;
}

bool interpreter_find(void) {
    const char *(*get_version)(void) = (const char *(*)(void))dlsym(RTLD_DEFAULT, "Py_GetVersion");
    if (!get_version)
        return false;
    const char *version = get_version();
    const struct python_layout *layout = layout_of(version);
    void *get_state = dlsym(RTLD_DEFAULT, "PyGILState_GetThisThreadState");
    is_initialized = (int (*)(void))dlsym(RTLD_DEFAULT, "Py_IsInitialized");
    interpreter.code_type = (uintptr_t)dlsym(RTLD_DEFAULT, "PyCode_Type");
    if (!layout || !get_state || !is_initialized || !interpreter.code_type) {
        char text[160];
        snprintf(text, sizeof text,
                 "Python's lines are unknown: cuprobe reads the stacks of CPython 3.9 to 3.14, and "
                 "not those of this build of %.*s",
                 (int)strcspn(version, " "), version);
        session_problem(text, false);
        return false;
    }
    interpreter.layout = *layout;
    state_of_thread = (void *(*)(void))get_state;
    return true;
}

/* An interpreter that ends says so before it frees the states of its other threads. */
bool interpreter_is_running(void) {
    return state_of_thread && is_initialized();
}

uintptr_t interpreter_thread_state(void) {
    return interpreter_is_running() ? (uintptr_t)state_of_thread() : 0;
}
