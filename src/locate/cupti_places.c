#include "locate/cupti_places.h"

#include "base/files.h"
#include "base/script.h"
#include "locate/cupti_fit.h"
#include "locate/executable.h"
#include "locate/python_env.h"
#include "locate/run_path.h"

#include <string.h>

#define SITE "{lib,lib64,local/lib}/python3*/{site,dist}-packages/"
#define WHEEL "nvidia/cu[0-9]*/lib"
#define WHEEL_BEFORE_13 "nvidia/cuda_cupti/lib"
#define IN_TRITON "triton/backends/nvidia/lib/cupti"

static const char *const root_itself[] = {"", NULL};
static const char *const in_site[] = {WHEEL, WHEEL_BEFORE_13, IN_TRITON, NULL};
static const char *const in_prefix[] = {SITE WHEEL, SITE WHEEL_BEFORE_13, SITE IN_TRITON, NULL};
static const char *const in_toolkit[] = {"extras/CUPTI/lib64", "lib64", "targets/*/lib", "lib",
                                         NULL};

static void own_python(path_list *roots, const char *program, const char *unused) {
    (void)unused;
    python_add_prefixes(roots, program);
}

static void own_run_path(path_list *roots, const char *program, const char *unused) {
    (void)unused;
    run_path_add_folders(roots, program);
}

static void python_on_path(path_list *roots, const char *program, const char *name) {
    (void)program;
    char *python = program_on_path(name);
    if (python)
        python_add_prefixes(roots, python);
    free(python);
}

static void toolkit_on_path(path_list *roots, const char *program, const char *name) {
    (void)program;
    char *tool = program_on_path(name), *real = tool ? realpath(tool, NULL) : NULL;
    if (real)
        paths_add(roots, path_above(real, 2));
    struct script wrapper;
    script_open(&wrapper, real);
    for (const char *path; (path = script_next_path(&wrapper));)
        if (path[0] == '/' && !strcmp(basename(path), name))
            paths_add(roots, path_above(path, 2));
    free(real);
    free(tool);
}

static void variable(path_list *roots, const char *program, const char *name) {
    (void)program;
    paths_add_parts(roots, getenv(name));
}

static void below_home(path_list *roots, const char *program, const char *folder) {
    (void)program;
    const char *home = getenv("HOME");
    if (home)
        paths_add(roots, text_format("%s/%s", home, folder));
}

static void fixed(path_list *roots, const char *program, const char *pattern) {
    (void)program;
    if (!getenv(SETTING_CUPTI_PATH))
        paths_add_matches(roots, "/", pattern);
}

const struct cupti_place cupti_places[] = {
    {"the program's Python", own_python, NULL, in_prefix},
    {"the program's run path", own_run_path, NULL, root_itself},
    {"python3 on the PATH", python_on_path, "python3", in_prefix},
    {"VIRTUAL_ENV", variable, "VIRTUAL_ENV", in_prefix},
    {"PYTHONPATH", variable, "PYTHONPATH", in_site},
    {"the user's Python packages", below_home, ".local", in_prefix},
    {"the folder that cuprobe advises", below_home, CUPTI_HOME_FOLDER, in_site},
    {"LD_LIBRARY_PATH", variable, "LD_LIBRARY_PATH", root_itself},
    {"CONDA_PREFIX", variable, "CONDA_PREFIX", in_toolkit},
    {"CUDA_HOME", variable, "CUDA_HOME", in_toolkit},
    {"CUDA_PATH", variable, "CUDA_PATH", in_toolkit},
    {"nvcc on the PATH", toolkit_on_path, "nvcc", in_toolkit},
    {SETTING_CUPTI_PATH, variable, SETTING_CUPTI_PATH, root_itself},
    {"installed toolkits", fixed, "{usr/local/cuda*,opt/cuda}", in_toolkit},
    {"system folders", fixed, "usr/{lib/*-linux-gnu,lib64,lib,local/lib}", root_itself},
    {0},
};
