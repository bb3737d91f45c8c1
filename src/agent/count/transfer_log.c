#include "agent/count/transfer_log.h"

#include "agent/process/session.h"

extern const char bulk_ptx[];

enum {
    MOST_RECORDS = 1 << 22,
    FREE_MEMORY_PARTS = 16, /* the log takes one at most */
    MARK_BLOCKS = 1024,
    MARK_THREADS = 128,
};

_Static_assert(sizeof(struct bulk_record) == 96 && offsetof(struct bulk_record, operands) == 72 &&
                   offsetof(struct bulk_log, count) == 128 &&
                   offsetof(struct touch_log, count) == 1024 &&
                   offsetof(struct touch_log, touches) == 1152 && MAX_TOUCHES == 524288,
               "kernels/bulk.ptx has these as numbers");

bool transfer_log_load(struct transfer_log *log, struct error *error) {
    const struct driver *driver = &session.driver;
    cu_module module;
    return driver_load_ptx(driver, bulk_ptx, &module, error) &&
           driver_find_kernel(driver, module, "cuprobe_mark_transfers", &log->marker, error);
}

void transfer_log_allocate(struct transfer_log *log) {
    if (log->was_sized)
        return;
    log->was_sized = true;
    size_t free_bytes = 0, total_bytes = 0;
    session.driver.cuMemGetInfo(&free_bytes, &total_bytes);
    size_t capacity = free_bytes / FREE_MEMORY_PARTS / sizeof(struct bulk_record);
    capacity = capacity < MOST_RECORDS ? capacity : MOST_RECORDS;
    if (capacity &&
        session.driver.cuMemAlloc(&log->records, capacity * sizeof(struct bulk_record)) == CU_OK)
        log->capacity = capacity;
}

void transfer_log_release(struct transfer_log *log) {
    if (log->capacity)
        session.driver.cuMemFree(log->records);
    log->capacity = 0;
    log->was_sized = false;
}

bool transfer_log_mark(const struct transfer_log *log, struct probe_memory memory,
                       cu_address result, cu_stream stream, struct error *error) {
    cu_address slots = result + offsetof(struct copy_result, cells),
               lost = result + offsetof(struct copy_result, lost_transfers);
    return CU_TRY(&session.driver, error, cuLaunchKernel, log->marker, MARK_BLOCKS, 1, 1,
                  MARK_THREADS, 1, 1, 0, stream,
                  (void *[]){&memory.log, &memory.root, &slots, &lost, &memory.touches}, NULL);
}
