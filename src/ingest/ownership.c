#include "ingest/ownership.h"

#include "base/files.h"

#include <string.h>

static bool any(const char *text, bool (*matches)(const char *, const char *),
                const char *const *words) {
    for (; *words; words++)
        if (matches(text, *words))
            return true;
    return false;
}

static bool contains(const char *text, const char *word) {
    return strstr(text, word);
}

#define ANY(text, matches, ...) any((text), (matches), (const char *const[]){__VA_ARGS__, NULL})

/* The path within the folder of installed packages, or NULL. */
static const char *within_packages(const char *path) {
    const char *found = NULL;
    for (const char *next = path; (next = strstr(next, "-packages/")); next++)
        if (next - path >= 4 && (starts_with(next - 4, "site") || starts_with(next - 4, "dist")))
            found = next + strlen("-packages/");
    return found;
}

static bool is_framework(const char *package) {
    return ANY(package, starts_with, "torch/", "functorch/", "triton/", "jax/", "jaxlib/", "jax_",
               "cupy/", "cupyx/", "cupy_backends/", "numba/", "numba_cuda/", "tensorflow/", "cuda/",
               "pycuda/", "warp/", "nvidia/", "numpy/", "cuprobe/", "IPython/", "ipykernel",
               "tornado/", "traitlets/", "_pytest/", "pluggy/");
}

/* TorchInductor names its files by a hash, in a folder that the user may choose. */
static bool is_generated(const char *name) {
    return name[0] == 'c' && strspn(name, "abcdefghijklmnopqrstuvwxyz234567") >= 52;
}

enum frame_owner ownership_of_python(const char *path, bool has_user_caller) {
    const char *package = within_packages(path);
    if (package)
        return is_framework(package) ? OWNER_FRAMEWORK : OWNER_LIBRARY;
    /* The text of `python -c`, or else what dataclasses and the like have generated. */
    if (!strcmp(path, "<string>"))
        return has_user_caller ? OWNER_FRAMEWORK : OWNER_USER;
    if (path[0] == '<')
        return ANY(path, starts_with, "<stdin", "<python-input", "<ipython-input", "<console",
                   "<timed", "<magic-timeit", "<cell")
                   ? OWNER_USER
                   : OWNER_FRAMEWORK;
    const char *name = basename(path);
    bool is_launcher = name - path >= 5 && starts_with(name - 5, "/bin/") && !strchr(name, '.');
    /* The last ones find PyTorch in a checkout of its own. */
    return is_launcher || is_generated(name) ||
                   ANY(path, contains, "/lib/python3.", "/lib64/python3.", "/torchinductor_",
                       "/torch_compile_cache/", "/cuprobe/_", "/sitecustomize.py", "/torch/nn/",
                       "/torch/autograd/", "/torch/optim/", "/torch/utils/", "/torch/cuda/",
                       "/torch/distributed/", "/torch/_")
               ? OWNER_FRAMEWORK
               : OWNER_USER;
}

static bool is_cudas_or_cpps(const char *function) {
    bool is_runtime = starts_with(function, "cuda") && function[4] >= 'A' && function[4] <= 'Z';
    return is_runtime || !strcmp(function, "_start") ||
           ANY(function, starts_with, "__", "libcudart_static", "cudart::", "std::", "thrust::",
               "cub::", "cuda::", "cutlass::", "at::", "c10::", "torch::", "Kokkos::", "cublas",
               "cufft");
}

enum frame_owner ownership_of_native(const char *binary, const char *function, const char *source) {
    const char *package = within_packages(binary);
    if ((package && is_framework(package)) ||
        ANY(basename(binary), starts_with, "libc.", "libc-", "ld-", "libpthread", "libstdc++",
            "libc++", "libgomp", "libomp", "libffi", "libcublas", "libcudnn", "libcufft",
            "libcurand", "libcusolver", "libcusparse", "libnccl", "libtorch", "libc10", "libpython",
            "python", "_ctypes"))
        return OWNER_FRAMEWORK;
    if (!source)
        return function && is_cudas_or_cpps(function) ? OWNER_FRAMEWORK : OWNER_LIBRARY;
    if (ANY(source, contains, "/usr/include/", "/usr/lib/gcc/", "/include/c++/", "-linux/include/",
            "/include/crt/", "/cuda/include/", "/include/cccl/", "/thrust/", "/cub/",
            "/include/cutlass/", "/include/cuda_runtime", ".cudafe1.stub.c"))
        return OWNER_FRAMEWORK;
    return package || within_packages(source) ? OWNER_LIBRARY : OWNER_USER;
}
