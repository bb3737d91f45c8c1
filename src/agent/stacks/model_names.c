#include "agent/stacks/model_names.h"

#include "base/files.h"
#include "base/map.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Then "ADDRESS PARENT NAME", in hex. A parent of 0 says that the module is gone. */
#define MARK "cuprobe module "

enum {
    MOST_ANCESTORS = 32
};

struct child {
    uintptr_t parent;
    char name[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct map children; /* by address */
static _Atomic uint32_t generation;

static struct child *child_at(uintptr_t address) {
    const uint64_t *found = map_find(&children, address);
    return found ? (struct child *)(uintptr_t)*found : NULL;
}

bool model_names_take(const char *mark) {
    if (!starts_with(mark, MARK))
        return false;
    char *rest;
    uintptr_t address = strtoull(mark + strlen(MARK), &rest, 16),
              parent = strtoull(rest, &rest, 16);
    rest += *rest == ' ';
    struct child *child = parent ? malloc(sizeof *child + strlen(rest) + 1) : NULL;
    if (child) {
        child->parent = parent;
        memcpy(child->name, rest, strlen(rest) + 1);
    }
    pthread_mutex_lock(&lock);
    free(child_at(address));
    map_remove(&children, address);
    if (child && !map_put(&children, address, (uintptr_t)child))
        free(child);
    generation++;
    pthread_mutex_unlock(&lock);
    return true;
}

uint32_t model_names_generation(void) {
    return generation;
}

void model_names_find(uintptr_t module, char *path, size_t size) {
    const struct child *line[MOST_ANCESTORS];
    size_t count = 0, at = 0;
    pthread_mutex_lock(&lock);
    while (count < MOST_ANCESTORS && (line[count] = child_at(module)))
        module = line[count++]->parent;
    path[0] = '\0';
    while (count-- && at < size)
        at += snprintf(path + at, size - at, "%s%s", line[count]->name, count ? "." : "");
    pthread_mutex_unlock(&lock);
}

void model_names_after_fork(void) {
    if (!pthread_mutex_trylock(&lock)) {
        pthread_mutex_unlock(&lock);
        return;
    }
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    children = (struct map){0};
}
