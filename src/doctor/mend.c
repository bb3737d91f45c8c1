#include "doctor/mend.h"

#include "base/tool.h"
#include "doctor/machine/loader.h"
#include "locate/executable.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    PATCHELF_LIMIT_SECONDS = 600
};

static bool open_binary(struct root *root, const char *name, struct mend *mend,
                        struct host_elf *elf, struct error *error) {
    if (starts_with(root_inside(root, mend->file), "/nix/store/"))
        return FAIL(error,
                    "%s is in the Nix store, which must not be changed. Add autoAddDriverRunpath "
                    "to its derivation's nativeBuildInputs, and build it again",
                    name);
    if (!root_map_outside(root, mend->file, &mend->original, error))
        return false;
    if (!host_elf_open(elf, mend->original.bytes, mend->original.size, error))
        return FAIL(error, "cannot fix %s: %s", name, error->message);
    return elf->dynamic.p_filesz ||
           FAIL(error, "cannot fix %s: it is not linked dynamically, so it has no run path", name);
}

static bool check_folder(struct root *root, const char *folder, struct error *error) {
    if (!folder)
        return FAIL(error, "there is no NVIDIA driver to point it to. `cuprobe doctor` says why; "
                           "--driver names a folder that it overlooks");
    if (strpbrk(folder, ":$"))
        return FAIL(error, "a run path cannot hold the ':' or '$' in %s", folder);
    return root_has(root, ROOT_TEXT(root, "%s/" LIBCUDA, folder)) ||
           FAIL(error, "%s has no " LIBCUDA, folder);
}

static const char *with_first(struct root *root, const char *folder, const char *run_path) {
    text_list folders = root_append(root, NULL, folder);
    LIST_EACH (old, root_split(root, run_path, ":"))
        folders = root_append(root, folders, strcmp(old, folder) != 0 ? old : NULL);
    return root_join(root, folders, ":");
}

/* A system's folder holds more than the driver: a Nix program would get the wrong libc from it. */
static bool keeps_other_libraries(struct root *root, const struct dynamic_loader *before,
                                  const struct dynamic_loader *after, struct error *error) {
    for (size_t i = 1; i < before->count; i++) {
        const struct loaded_object *old = &before->objects[i];
        struct loaded_object new = loader_find(after, after->objects, old->name);
        if (old->path && new.path && strcmp(old->name, LIBCUDA) != 0 &&
            !starts_with(old->name, "libnvidia-") && !root_same(root, old->path, new.path))
            return FAIL(error,
                        "that would also replace %s by %s. Link the driver's libcuda.so* and "
                        "libnvidia-*.so* into a folder of their own, and name it with --driver",
                        old->path, new.path);
    }
    return true;
}

static bool is_left_to_library(const struct dynamic_loader *loader) {
    const struct loaded_object *user = loader_driver_user(loader);
    return user && user != loader->objects;
}

/* What a program finds only through the environment, it loses under sudo or in a service. */
static bool lasts(const struct dynamic_loader *loader, const struct loaded_object *libcuda,
                  const char *wanted) {
    struct root *root = loader->root;
    const char *folder = root_above(root, wanted, 1);
    text_list run_path = root_split(root, host_elf_run_path(&loader->objects[0].elf), ":");
    return root_same(root, libcuda->path, wanted) &&
           (!starts_with(libcuda->how, "LD_") || loader_is_system_folder(root, folder) ||
            (list_has(run_path, folder) && !is_left_to_library(loader)));
}

static bool foresee(struct root *root, const struct dynamic_loader *before, const char *wanted,
                    struct mend *mend, struct error *error) {
    struct dynamic_loader after;
    struct host_elf elf = before->objects[0].elf;
    if (mend->is_rpath)
        elf.rpath = mend->new_run_path;
    else
        elf.runpath = mend->new_run_path;
    loader_start(&after, root, before->objects[0].path, &elf);
    struct loaded_object libcuda = loader_find_driver(&after);
    if (!lasts(&after, &libcuda, wanted) && is_left_to_library(&after)) {
        mend->asker = loader_driver_user(&after)->name;
        libcuda = loader_find_anew(&after, after.objects, LIBCUDA);
    }
    mend->libcuda = libcuda.path;
    if (!root_same(root, libcuda.path, wanted))
        return FAIL(error, "a run path cannot help: %s comes first, and gives it %s. Take that out",
                    libcuda.how ? libcuda.how : "nothing", libcuda.path ? libcuda.path : "nothing");
    return keeps_other_libraries(root, before, &after, error);
}

static const char *unused_backup_name(struct root *root, const char *file) {
    const char *name = ROOT_TEXT(root, "%s.orig", file);
    struct stat status;
    for (unsigned number = 2; !lstat(name, &status); number++)
        name = ROOT_TEXT(root, "%s.orig%u", file, number);
    return name;
}

bool mend_plan(struct machine_view *machine, const char *name, const char *folder,
               struct mend *mend, struct error *error) {
    struct root *root = &machine->root;
    struct host_elf elf;
    struct dynamic_loader before;
    *mend = (struct mend){0};
    if (folder && folder[0] != '/')
        folder = ROOT_TEXT(root, "%s/%s", root->current_folder, folder);
    folder = folder ? folder : machine->driver_folder;
    const char *path = machine_find_program(machine, name, &mend->file, error);
    if (!path || !open_binary(root, name, mend, &elf, error) || !check_folder(root, folder, error))
        return false;
    loader_start(&before, root, path, &elf);
    const char *wanted = ROOT_TEXT(root, "%s/" LIBCUDA, folder);
    struct loaded_object found = loader_find_driver(&before);
    mend->is_rpath = elf.rpath;
    mend->old_run_path = host_elf_run_path(&elf);
    mend->new_run_path = with_first(root, folder, mend->old_run_path);
    mend->libcuda = found.path;
    if (lasts(&before, &found, wanted))
        return true;
    mend->changes = true;
    mend->backup = unused_backup_name(root, mend->file);
    return foresee(root, &before, wanted, mend, error) &&
           (!root->out_of_memory || FAIL_NO_MEMORY(error));
}

static bool write_copy(const struct mend *mend, const char *path, struct error *error) {
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool written = fd >= 0 && file_write_all(fd, mend->original.bytes, mend->original.size);
    if (!written)
        error_format(error, "cannot write %s: %s", path, strerror(errno));
    if (fd >= 0)
        close(fd);
    if (fd >= 0 && !written)
        unlink(path);
    return written;
}

/* Gives a copy the original's owner, where that is allowed, and mode; then waits for the disk. */
static bool settle(const char *path, const struct stat *like, mode_t mask, struct error *error) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd >= 0 && fchown(fd, like->st_uid, like->st_gid))
        mask &= ACCESSPERMS;
    bool done = fd >= 0 && !fchmod(fd, like->st_mode & mask) && !fsync(fd);
    if (!done)
        error_format(error, "cannot write %s: %s", path, strerror(errno));
    if (fd >= 0)
        close(fd);
    return done;
}

static bool run_patchelf(text_list argv, struct error *error) {
    struct tool_output output;
    return tool_run(argv, PATCHELF_LIMIT_SECONDS, &output, error) &&
           (!output.status ||
            FAIL(error, "patchelf failed: %.*s", (int)strcspn(output.text, "\n"), output.text));
}

static bool has_new_run_path(struct root *root, const struct mend *mend, const char *draft,
                             struct error *error) {
    struct mapped_file file;
    struct host_elf elf;
    return (root_map_outside(root, draft, &file, error) &&
            host_elf_open(&elf, file.bytes, file.size, error) &&
            !strcmp(host_elf_run_path(&elf), mend->new_run_path)) ||
           FAIL(error, "patchelf did not write the run path");
}

static bool patch(struct root *root, const struct mend *mend, const char *patchelf,
                  const char *draft, struct error *error) {
    text_list set = LIST(patchelf, "--set-rpath", mend->new_run_path);
    set = root_append(root, root_append(root, set, mend->is_rpath ? "--force-rpath" : NULL), draft);
    return run_patchelf(set, error) &&
           (!mend->asker || run_patchelf(LIST(patchelf, "--add-needed", LIBCUDA, draft), error)) &&
           has_new_run_path(root, mend, draft, error);
}

static bool swap_in(const struct mend *mend, const char *draft, struct error *error) {
    struct stat status;
    if (stat(mend->file, &status))
        return FAIL(error, "cannot read %s: %s", mend->file, strerror(errno));
    if (!settle(draft, &status, ALLPERMS, error) || !write_copy(mend, mend->backup, error))
        return false;
    bool done = settle(mend->backup, &status, ACCESSPERMS, error) &&
                (!rename(draft, mend->file) ||
                 FAIL(error, "cannot replace %s: %s", mend->file, strerror(errno)));
    if (!done)
        unlink(mend->backup);
    return done;
}

bool mend_apply(struct machine_view *machine, const struct mend *mend, struct error *error) {
    struct root *root = &machine->root;
    const char *patchelf = root_keep(root, program_on_path("patchelf"));
    patchelf = *patchelf ? patchelf : PACKAGED_PATCHELF;
    const char *draft = ROOT_TEXT(root, "%s.cuprobe-%d", mend->file, getpid());
    if (!*patchelf)
        return FAIL(error, "patchelf is not on the PATH. Get it with %s",
                    facts_yes(&machine->facts, FACT_NIXOS)
                        ? "`nix-shell -p patchelf`"
                        : "your package manager, or with `pipx install patchelf`");
    if (!write_copy(mend, draft, error))
        return false;
    bool done = patch(root, mend, patchelf, draft, error) && swap_in(mend, draft, error);
    if (!done)
        unlink(draft);
    return done;
}
