#include "gpu/roof_cache.h"

#include "base/files.h"
#include "base/hash.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    ENTRY_LIMIT = 4096
};

struct entry {
    char text[ENTRY_LIMIT];
};

/* The CUDA version stands in for an unknown release; MPS can lend a share of the SMs. */
static uint64_t key_of(const struct device *device, const char *release, uint64_t revision) {
    uint64_t parts[] = {revision, hash_text(release), device->cuda_version, device->sm_count};
    return hash_bytes(device->uuid, sizeof device->uuid, hash_bytes(parts, sizeof parts, 0));
}

static char *path_of(uint64_t key) {
    struct error ignored;
    char *folder = cache_folder("roofs", &ignored);
    char *path = folder ? text_format("%s/%016" PRIx64 ".txt", folder, key) : NULL;
    free(folder);
    return path;
}

static struct entry format_entry(uint64_t key, const struct roofs *roofs) {
    struct entry entry;
    char *next = entry.text, *end = next + sizeof entry.text;
    next += snprintf(next, end - next, "measured_at %" PRId64 " usable_l2 %" PRIu64 "\n",
                     roofs->measured_at, roofs->usable_l2_bytes);
    for (int i = 0; i < ROOF_COUNT; i++) {
        const struct roof *roof = &roofs->roof[i];
        next += snprintf(next, end - next, "%s %.17g %" PRIu32 " %s\n", roof_names[i],
                         roof->per_second, roof->sm_clock_khz, roof->method);
    }
    uint64_t check = hash_bytes(entry.text, next - entry.text, key);
    snprintf(next, end - next, "check %016" PRIx64 "\n", check);
    return entry;
}

/* Lenient: the caller formats the result again and compares. */
static void parse_entry(const char *text, struct roofs *roofs) {
    sscanf(text, "measured_at %" SCNd64 " usable_l2 %" SCNu64, &roofs->measured_at,
           &roofs->usable_l2_bytes);
    for (int i = 0; i < ROOF_COUNT && (text = strchr(text, '\n')); i++) {
        struct roof *roof = &roofs->roof[i];
        _Static_assert(sizeof roof->method == 44, "the width below");
        sscanf(++text, "%*s %lf %" SCNu32 "%*1[ ]%43[^\n]", &roof->per_second, &roof->sm_clock_khz,
               roof->method);
    }
}

bool roof_cache_read(const struct device *device, const char *release, uint64_t revision,
                     struct roofs *roofs) {
    uint64_t key = key_of(device, release, revision);
    struct error ignored;
    struct roofs found = {0};
    char *path = path_of(key);
    char *text = path ? file_read(path, ENTRY_LIMIT, NULL, &ignored) : NULL;
    free(path);
    if (!text)
        return false;
    parse_entry(text, &found);
    struct entry expected = format_entry(key, &found);
    bool intact = !strcmp(text, expected.text);
    free(text);
    snprintf(found.driver, sizeof found.driver, "%s", release);
    if (intact)
        *roofs = found;
    return intact;
}

bool roof_cache_write(const struct device *device, uint64_t revision, const struct roofs *roofs) {
    if (roofs->busy || roofs->roof[ROOF_DRAM].per_second <= 0)
        return false;
    uint64_t key = key_of(device, roofs->driver, revision);
    struct error ignored;
    struct entry entry = format_entry(key, roofs);
    char *path = path_of(key);
    bool kept = path && file_replace(path, entry.text, strlen(entry.text), &ignored);
    free(path);
    return kept;
}
