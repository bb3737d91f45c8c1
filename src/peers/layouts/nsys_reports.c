#include "peers/layouts/nsys_reports.h"

#include "base/vec.h"

#include <string.h>

// clang-format off
const char nsys_shared_clauses[] =
    "WITH span_call AS ("
    "  SELECT s.id, s.name, s.text, s.style, s.start AS opened, c.pid, c.tid, c.correlation"
    "  FROM span s CROSS JOIN call c"
    "  ON c.thread = s.thread AND c.start BETWEEN s.start AND s.stop AND c.stop <= s.stop),"
    "innermost AS ("
    "  SELECT pid, correlation, text, max(opened) FROM span_call WHERE :nvtx_name GROUP BY 1, 2),"
    "named AS ("
    "  SELECT w.*, k.gridX, k.gridY, k.gridZ, k.blockX, k.blockY, k.blockZ, k.registersPerThread,"
    "    k.staticSharedMemory, k.dynamicSharedMemory,"
    "    printf('%4d %4d %4d', gridX, gridY, gridZ) AS grid,"
    "    printf('%4d %4d %4d', blockX, blockY, blockZ) AS block,"
    "    coalesce(operation, coalesce(i.text || '/', '') || value) AS name"
    "  FROM work w LEFT JOIN CUPTI_ACTIVITY_KIND_KERNEL k ON k.rowid = source"
    "  LEFT JOIN StringIds n ON n.id ="
    "    CASE WHEN :base THEN shortName WHEN :mangled THEN mangledName ELSE demangledName END"
    "  LEFT JOIN innermost i USING (pid, correlation)),"
    "api AS (SELECT call.*, value AS function FROM call JOIN StringIds ON id = nameId),"
    "launch AS ("
    "  SELECT k.*, tid, function, c.start AS called, c.length AS call_length,"
    "    CASE WHEN k.start > c.stop THEN c.stop END AS queued,"
    "    CASE WHEN k.start > c.stop THEN k.start - c.stop END AS queue_length,"
    "    max(k.stop, c.stop) - c.start AS whole_length"
    "  FROM api c CROSS JOIN named k USING (pid, correlation) WHERE source)";

#define SPREAD(of) "avg(" of "), median(" of "), min(" of "), max(" of "), coalesce(deviation(" of "), 0.0)"
#define SPREAD_COLUMNS(prefix, unit) \
    prefix "Avg " unit "|" prefix "Med " unit "|" prefix "Min " unit "|" prefix "Max " unit "|" prefix "StdDev " unit "|"

#define TIME_COLUMNS(count) "Time (%)|Total Time (ns)|" count "|" SPREAD_COLUMNS("", "(ns)")
#define TIME_SUMMARY(keys, source) \
    " SELECT 100.0 * sum(length) / max(1, sum(sum(length)) OVER ()), sum(length), count(*), " SPREAD("length") ", " keys \
    " FROM " source " GROUP BY " keys " ORDER BY 2 DESC, " keys

#define GPU_CATEGORIES \
    "SELECT length, CASE WHEN source THEN 'CUDA_KERNEL' ELSE 'MEMORY_OPER' END AS category, name FROM named"

/* `nested`: each range with its place among the ranges around it, of those that meet the condition. */
#define NESTED(condition) \
    ", around AS (" \
    "  SELECT inside.id, s.id AS ancestor, s.stop - s.start AS width FROM span s CROSS JOIN span inside" \
    "  ON inside.thread = s.thread AND inside.start BETWEEN s.start AND s.stop AND inside.stop <= s.stop" \
    "    AND (inside.start > s.start OR inside.stop < s.stop OR inside.id < s.id)" \
    "  WHERE s." condition " ORDER BY 1, 3 DESC)," \
    "place AS (" \
    "  SELECT id, count(*) AS depth, group_concat(':' || ancestor, '') AS path, ancestor AS parent, min(width)" \
    "  FROM around GROUP BY id)," \
    "nested AS (" \
    "  SELECT span.*, coalesce(depth, 0) AS level, parent, coalesce(path, '') || ':' || id AS stack" \
    "  FROM span LEFT JOIN place USING (id) WHERE " condition ")"
#define CHILDREN(source) \
    ", children AS (SELECT parent AS id, count(*) AS child_count, sum(length) AS child_length FROM " source " GROUP BY 1)"

#define PROJECTED \
    NESTED("style NOTNULL") \
    ", shadow AS (" \
    "  SELECT id, min(w.start) AS gpu_start, max(w.stop) - min(w.start) AS gpu_length, count(*) AS operations" \
    "  FROM span_call CROSS JOIN work w USING (pid, correlation) GROUP BY id)," \
    "projected AS (SELECT * FROM nested JOIN shadow USING (id))" CHILDREN("projected")

#define MOST_ROWS " LIMIT coalesce(:rows, 50)"
#define MEMORY_KIND(kind) "(SELECT label FROM ENUM_CUDA_MEM_KIND WHERE id = " kind ")"
#define TRANSFER_COLUMNS(kinds) \
    "Duration (ns)|Start (ns)|" kinds "|Bytes (MB)|PID|Device ID|Context ID|Green Context ID|Stream ID|API Name"
#define TRANSFERS(kinds, condition) \
    " SELECT w.length, w.start, " kinds ", bytes, pid, device, context, NULL, stream, function" \
    " FROM api CROSS JOIN work w USING (pid, correlation) WHERE " condition " ORDER BY 1 DESC" MOST_ROWS
#define BOTH_KINDS MEMORY_KIND("srcKind") ", " MEMORY_KIND("dstKind")

/* `busy`: for each piece of work, the latest end of those before it in its context. */
#define BUSY \
    ", busy AS (" \
    "  SELECT start, stop, pid, device, context, max(stop) OVER (PARTITION BY pid, device, context ORDER BY start" \
    "    ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS earlier FROM work)"

#define NVTX "NV Tools Extension (NVTX) data"
#define KERNELS "CUDA kernel data"

static const struct nsys_report reports[] = {
    {"nvtx_sum", "nvtxsum", "NVTX Range Summary", NSYS_USUAL, NVTX,
     TIME_COLUMNS("Instances") "Style|Range", TIME_SUMMARY("style, name", "span")},
    {"osrt_sum", "osrtsum", "OS Runtime Summary", NSYS_USUAL, "OS Runtime trace data"},
    {"cuda_api_sum", "cudaapisum", "CUDA API Summary", NSYS_USUAL, "CUDA trace data",
     TIME_COLUMNS("Num Calls") "Name", TIME_SUMMARY("function", "api")},
    {"cuda_gpu_kern_sum", "gpukernsum", "CUDA GPU Kernel Summary", NSYS_USUAL, KERNELS,
     TIME_COLUMNS("Instances") "Name", TIME_SUMMARY("name", "named WHERE source")},
    {"cuda_gpu_mem_time_sum", "gpumemtimesum", "CUDA GPU MemOps Summary (by Time)", NSYS_USUAL, "GPU memory data",
     TIME_COLUMNS("Count") "Operation", TIME_SUMMARY("operation", "work WHERE operation NOTNULL")},
    {"cuda_gpu_mem_size_sum", "gpumemsizesum", "CUDA GPU MemOps Summary (by Size)", NSYS_USUAL, "GPU memory data",
     "Total (MB)|Count|" SPREAD_COLUMNS("", "(MB)") "Operation",
     " SELECT sum(bytes), count(*), " SPREAD("bytes") ", operation FROM work WHERE operation NOTNULL"
     " GROUP BY operation ORDER BY 1 DESC, operation"},

    {"cuda_gpu_kern_gb_sum", "gpukerngbsum", "CUDA GPU Kernel/Grid/Block Summary", NSYS_ON_REQUEST, KERNELS,
     TIME_COLUMNS("Instances") "GridXYZ|BlockXYZ|Name", TIME_SUMMARY("grid, block, name", "named WHERE source")},
    {"cuda_gpu_sum", "gpusum", "CUDA GPU Summary (Kernels/MemOps)", NSYS_ON_REQUEST, "GPU kernel/memory operations data",
     TIME_COLUMNS("Instances") "Category|Operation", TIME_SUMMARY("category, name", "(" GPU_CATEGORIES ")")},
    {"cuda_api_gpu_sum", "apigpusum", "CUDA Summary (API/Kernels/MemOps)", NSYS_ON_REQUEST,
     "CUDA API, GPU kernel, nor memory operations data", TIME_COLUMNS("Instances") "Category|Operation",
     TIME_SUMMARY("category, name", "(" GPU_CATEGORIES " UNION ALL SELECT length, 'CUDA_API', function FROM api)")},
    {"cuda_gpu_trace", "gputrace", "CUDA GPU Trace", NSYS_ON_REQUEST, "GPU trace data",
     "Start (ns)|Duration (ns)|CorrId|GrdX|GrdY|GrdZ|BlkX|BlkY|BlkZ|Reg/Trd|StcSMem (MB)|DymSMem (MB)|Bytes (MB)|"
     "Throughput (MB/s)|SrcMemKd|DstMemKd|Device|Ctx|GreenCtx|Strm|Name",
     " SELECT start, length, correlation, gridX, gridY, gridZ, blockX, blockY, blockZ, registersPerThread,"
     "   staticSharedMemory, dynamicSharedMemory, bytes, bytes * (1000000000 / length), " BOTH_KINDS ","
     "   (SELECT gpu.name || ' (' || id || ')' FROM TARGET_INFO_GPU gpu WHERE id = device), context, NULL, stream, name"
     " FROM named ORDER BY start, correlation"},
    {"cuda_api_trace", "cudaapitrace", "CUDA API Trace", NSYS_ON_REQUEST, "CUDA trace data",
     "Start (ns)|Duration (ns)|Name|Result|CorrID|Pid|Tid|T-Pri|Thread Name",
     " SELECT start, length, function, returnValue, correlation, pid, tid, priority, value FROM api"
     " LEFT JOIN ThreadNames t ON globalTid = thread LEFT JOIN StringIds ON id = t.nameId ORDER BY start"},
    {"cuda_kern_exec_sum", "kernexecsum", "CUDA Kernel Launch & Exec Time Summary", NSYS_ON_REQUEST, KERNELS,
     "PID|TID|DevId|Count|QCount|" SPREAD_COLUMNS("T", "(ns)") SPREAD_COLUMNS("A", "(ns)") SPREAD_COLUMNS("Q", "(ns)")
     SPREAD_COLUMNS("K", "(ns)") "API Name|Kernel Name",
     " SELECT pid, tid, device, count(*), count(queue_length), " SPREAD("whole_length") ", " SPREAD("call_length") ", "
     SPREAD("queue_length") ", " SPREAD("length") ", function, name"
     " FROM launch GROUP BY pid, tid, device, function, name ORDER BY 6 DESC"},
    {"cuda_kern_exec_trace", "kernexectrace", "CUDA Kernel Launch & Exec Time Trace", NSYS_ON_REQUEST, KERNELS,
     "API Start (ns)|API Dur (ns)|Queue Start (ns)|Queue Dur (ns)|Kernel Start (ns)|Kernel Dur (ns)|Total Dur (ns)|"
     "PID|TID|DevId|API Function|GridXYZ|BlockXYZ|Kernel Name",
     " SELECT called, call_length, queued, queue_length, start, length, whole_length, pid, tid, device, function,"
     "   grid, block, name FROM launch ORDER BY called, start"},

    {"nvtx_pushpop_sum", "nvtxppsum", "NVTX Push/Pop Range Summary", NSYS_ON_REQUEST, NVTX,
     TIME_COLUMNS("Instances") "Range", TIME_SUMMARY("name", "span WHERE style = 'PushPop'")},
    {"nvtx_startend_sum", "nvtxsesum", "NVTX Start/End Range Summary", NSYS_ON_REQUEST, NVTX,
     TIME_COLUMNS("Instances") "Range", TIME_SUMMARY("name", "span WHERE style = 'StartEnd'")},
    {"nvtx_pushpop_trace", "nvtxpptrace", "NVTX Push/Pop Range Trace", NSYS_ON_REQUEST, NVTX,
     "Start (ns)|End (ns)|Duration (ns)|DurChild (ns)|DurNonChild (ns)|Name|PID|TID|Lvl|NumChild|RangeId|ParentId|"
     "RangeStack|NameTree",
     NESTED("style = 'PushPop'") CHILDREN("nested")
     " SELECT start, stop, length, coalesce(child_length, 0), length - coalesce(child_length, 0), name, pid, tid, level,"
     "   coalesce(child_count, 0), id, parent, stack, replace(hex(zeroblob(level)), '0', '-') || name"
     " FROM nested LEFT JOIN children USING (id) ORDER BY start, level"},
    {"nvtx_gpu_proj_trace", "nvtxgpuproj", "NVTX GPU Projection Trace", NSYS_ON_REQUEST, NVTX,
     "Name|Projected Start (ns)|Projected Duration (ns)|Orig Start (ns)|Orig Duration (ns)|Style|PID|TID|NumGPUOps|Lvl|"
     "NumChild|RangeId|ParentId|RangeStack",
     PROJECTED " SELECT name, gpu_start, gpu_length, start, length, style, pid, tid, operations, level,"
     "   coalesce(child_count, 0), id, parent, stack FROM projected LEFT JOIN children USING (id) ORDER BY start, level"},
    {"nvtx_gpu_proj_sum", "nvtxgpuprojsum", "NVTX GPU Projection Summary", NSYS_ON_REQUEST, NVTX,
     "Range|Style|Total Proj Time (ns)|Total Range Time (ns)|Range Instances|" SPREAD_COLUMNS("Proj ", "(ns)")
     "Total GPU Ops|Avg GPU Ops|Avg Range Lvl|Avg Num Child",
     PROJECTED " SELECT name, style, sum(gpu_length), sum(length), count(*), " SPREAD("gpu_length") ", sum(operations),"
     "   avg(operations), avg(level), avg(coalesce(child_count, 0))"
     " FROM projected LEFT JOIN children USING (id) GROUP BY name, style ORDER BY 3 DESC"},
    {"nvtx_kern_sum", "nvtxkernsum", "NVTX Range Kernel Summary", NSYS_ON_REQUEST, NVTX,
     "NVTX Range|Style|PID|TID|NVTX Inst|Kern Inst|Total Time (ns)|" SPREAD_COLUMNS("", "(ns)") "Kernel Name",
     " SELECT s.name, style, k.pid, k.tid, count(DISTINCT id), count(*), sum(length), " SPREAD("length") ", k.name"
     " FROM launch k LEFT JOIN (SELECT DISTINCT id, name, style, pid, correlation FROM span_call) s"
     " USING (pid, correlation) GROUP BY 1, 2, 3, 4, k.name ORDER BY 1, 3, 4, 7 DESC"},

    {"cuda_memcpy_async", "cuda-async-memcpy", "CUDA Async Memcpy with Pageable Memory", NSYS_RULE,
     "asynchronous copy of pageable memory", TRANSFER_COLUMNS("Src Kind|Dst Kind"),
     TRANSFERS(BOTH_KINDS, "function GLOB '*Memcpy*Async*' AND 0 IN (srcKind, dstKind)")},
    {"cuda_memcpy_sync", "cuda-sync-memcpy", "CUDA Synchronous Memcpy", NSYS_RULE, "copy that holds up the host",
     TRANSFER_COLUMNS("Src Kind|Dst Kind"),
     TRANSFERS(BOTH_KINDS, "function GLOB '*Memcpy*' AND function NOT GLOB '*Async*'"
                           " AND NOT (dstKind = 2 AND (srcKind = 2 OR bytes <= 65536))")},
    {"cuda_memset_sync", "cuda-sync-memset", "CUDA Synchronous Memset", NSYS_RULE,
     "memset known to hold up the host: cuprobe does not record a memset's kind of memory"},
    {"cuda_api_sync", "cuda-sync-api", "CUDA Synchronization APIs", NSYS_RULE, "call that waits for a stream or a GPU",
     "Duration (ns)|Start (ns)|PID|TID|API Name",
     " SELECT length, start, pid, tid, function FROM api"
     " WHERE function GLOB 'cudaDeviceSynchronize*' OR function GLOB 'cudaStreamSynchronize*' ORDER BY 1 DESC" MOST_ROWS},
    {"gpu_gaps", "gpu-starvation", "GPU Gaps", NSYS_RULE, "gap of that length",
     "Row#|Duration (ns)|Start (ns)|PID|Device ID|Context ID",
     BUSY " SELECT row_number() OVER (ORDER BY start - earlier DESC), start - earlier, earlier, pid, device, context"
     " FROM busy WHERE start - earlier >= max(1, 1e6 * coalesce(:gap, 500)) ORDER BY 1" MOST_ROWS},
    {"gpu_time_util", "gpu-low-utilization", "GPU Time Utilization", NSYS_RULE, "stretch of so little use",
     "Row#|In-Use (%)|Duration (ns)|Start (ns)|PID|Device ID|Context ID",
     ", whole AS (SELECT pid, device, context, min(start) AS since, max(stop) AS until,"
     "   (max(stop) - min(start) - 1) / max(1, min(1000, coalesce(:chunks, 30))) + 1 AS step FROM work GROUP BY 1, 2, 3),"
     "chunk AS (SELECT *, 0 AS number FROM whole UNION ALL"
     "  SELECT pid, device, context, since + step, until, step, number + 1 FROM chunk WHERE since + step < until),"
     "used AS (SELECT c.*, min(step, until - since) AS width,"
     "   total(max(0, min(stop, since + step) - max(start, since))) AS in_use"
     "  FROM chunk c JOIN work USING (pid, device, context) GROUP BY pid, device, context, number),"
     "low AS (SELECT *, number - row_number() OVER (PARTITION BY pid, device, context ORDER BY number) AS run"
     "  FROM used WHERE 100 * in_use < width * coalesce(:threshold, 50))"
     " SELECT row_number() OVER (ORDER BY sum(in_use) / sum(width)), 100 * sum(in_use) / sum(width), sum(width),"
     "   min(since), pid, device, context FROM low GROUP BY pid, device, context, run ORDER BY 1" MOST_ROWS},

    {"um_sum", "unifiedmemory", .lack = "CUDA Unified Memory CPU page faults data"},
    {"um_total_sum", "unifiedmemorytotals", .lack = "CUDA Unified Memory CPU page faults data"},
    {"um_cpu_page_faults_sum", "umcpupagefaults", .lack = "CUDA Unified Memory CPU page faults data"},
    {"openmp_sum", "openmpevtsum", .lack = "OpenMP event data"},
    {"openacc_sum", "openaccsum", .lack = "OpenACC event data"},
    {"mpi_event_sum", .lack = "MPI event data"},
    {"mpi_event_trace", .lack = "MPI event data"},
    {"mpi_msg_size_sum", .lack = "MPI event data"},
    {"syscall_sum", .lack = "syscall data"},
    {"network_congestion", .lack = "network data"},
    {"nvvideo_api_sum", .lack = "NvVideo data"},
    {"opengl_khr_range_sum", "khrdebugsum", .lack = "OpenGL data"},
    {"opengl_khr_gpu_range_sum", "khrdebuggpusum", .lack = "OpenGL data"},
    {"vulkan_api_sum", .lack = "Vulkan data"},
    {"vulkan_api_trace", .lack = "Vulkan data"},
    {"vulkan_marker_sum", "vulkanmarkerssum", .lack = "Vulkan data"},
    {"vulkan_gpu_marker_sum", "vulkangpumarkersum", .lack = "Vulkan data"},
    {"dx11_pix_sum", "dx11pixsum", .lack = "DX11 data"},
    {"dx12_pix_sum", "dx12pixsum", .lack = "DX12 data"},
    {"dx12_gpu_marker_sum", "dx12gpumarkersum", .lack = "DX12 data"},
    {"dx12_mem_ops", .lack = "DX12 data"},
    {"wddm_queue_sum", "wddmqueuesdetails", .lack = "WDDM context data"},
};
// clang-format on

const struct nsys_report *nsys_report_at(size_t position) {
    return position < COUNT_OF(reports) ? &reports[position] : NULL;
}

static bool is_called(const char *known, const char *name) {
    size_t length = strcspn(name, ":");
    return known && !strncmp(known, name, length) && !known[length];
}

const struct nsys_report *nsys_report_find(const char *name) {
    for (size_t i = 0; i < COUNT_OF(reports); i++)
        if (is_called(reports[i].name, name) || is_called(reports[i].old_name, name))
            return &reports[i];
    return NULL;
}
