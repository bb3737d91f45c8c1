#include "locate/cupti_search.h"

#include "base/child.h"
#include "cuda/cupti.h"
#include "locate/cupti_fit.h"
#include "locate/cupti_places.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum {
    PROBE_LIMIT_SECONDS = 60
};

struct search {
    const struct cupti_request *request;
    path_list tried; /* real paths */
    FILE *account;
    char *found;
};

struct probe {
    const struct cupti_request *request;
    const char *path;
    uint32_t major;
};

static bool probe_in_child(const void *input, void *result, struct error *error) {
    (void)result;
    const struct probe *probe = input;
    struct cupti_release release = {.major = probe->major};
    struct cupti cupti;
    cupti_subscriber subscriber;
    struct driver driver;
    /* The driver first: CUPTI asks for it by bare name, which on NixOS finds only a loaded one. */
    return driver_open(&driver, error) && cupti_open(&cupti, probe->path, error) &&
           CUPTI_TRY(&cupti, error, cuptiGetVersion, &release.version) &&
           cupti_fits(release, probe->request->devices, probe->request->device_count, error) &&
           CUPTI_TRY(&cupti, error, cuptiSubscribe, &subscriber, cupti_ignore, NULL);
}

static bool works(const struct probe *probe, struct error *why_not) {
    const struct cupti_request *request = probe->request;
    if (strchr(probe->path, '\n'))
        return FAIL(why_not, "its path has a line break");
    return cupti_fits((struct cupti_release){.major = probe->major}, request->devices,
                      request->device_count, why_not) &&
           child_run("trying it", probe_in_child, probe, NULL, 0, PROBE_LIMIT_SECONDS, why_not);
}

static void try_file(struct search *search, const char *path) {
    struct error why_not;
    char *real = realpath(path, NULL);
    if (!real)
        error_format(&why_not, "%s", strerror(errno));
    else if (!paths_add(&search->tried, strdup(real)))
        why_not.message[0] = '\0';
    else if (works(&(struct probe){search->request, real, cupti_major_of_name(path)}, &why_not))
        search->found = real;
    if (search->found)
        return;
    if (why_not.message[0])
        fprintf(search->account, "\n    rejected %s: %s", path, why_not.message);
    free(real);
}

static void try_folder(struct search *search, const char *folder) {
    /* Sonames first: they tell the major without a probe, and the rest are mostly their links. */
    path_list files = {0};
    paths_add_matches(&files, folder, "libcupti.so.[0-9][0-9]{,.[0-9]}");
    paths_add_matches(&files, folder, "libcupti.so*");
    for (size_t i = 0; i < files.count && !search->found; i++)
        try_file(search, files.items[i]);
    paths_free(&files);
}

static void try_place(struct search *search, const struct cupti_place *place) {
    path_list roots = {0}, folders = {0};
    place->add_roots(&roots, search->request->program, place->argument);
    for (size_t i = 0; i < roots.count; i++) {
        if (i == 0)
            fprintf(search->account, "\n  looked in %s", place->name);
        fprintf(search->account, "%s %s", i ? "," : ":", roots.items[i]);
        for (const char *const *pattern = place->folders; *pattern; pattern++)
            paths_add_matches(&folders, roots.items[i], *pattern);
    }
    for (size_t i = 0; i < folders.count && !search->found; i++)
        try_folder(search, folders.items[i]);
    paths_free(&folders);
    paths_free(&roots);
}

static void try_chosen(struct search *search, const char *path) {
    struct stat status;
    fprintf(search->account, "\n  looked only at --cupti %s", path);
    if (!stat(path, &status) && S_ISDIR(status.st_mode))
        try_folder(search, path);
    else
        try_file(search, path);
}

char *cupti_find(const struct cupti_request *request, char **account) {
    size_t size;
    char package[64];
    *account = NULL;
    struct search search = {.request = request, .account = open_memstream(account, &size)};
    if (!search.account)
        return NULL;
    fputs("found no usable CUPTI, NVIDIA's tracing library (libcupti.so)", search.account);
    if (request->chosen)
        try_chosen(&search, request->chosen);
    else
        for (const struct cupti_place *place = cupti_places; place->name && !search.found; place++)
            try_place(&search, place);
    cupti_package_for(request->devices, request->device_count, package, sizeof package);
    fprintf(search.account,
            "\n  To get one for this driver and GPU: " CUPTI_INSTALL " %s"
            "\n  To use one that lies elsewhere: --cupti FILE",
            package);
    fclose(search.account);
    paths_free(&search.tried);
    return search.found;
}
