-- A cuprobe report; docs/report-format.md is the guide to it.
-- Later releases may add tables, columns and words. user_version rises only when a reader of the
-- old version would be misled. Unknown is NULL. Times are nanoseconds since the program's start.
PRAGMA application_id = 1129664594; -- "CUPR"
PRAGMA user_version = 1;

CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    mode TEXT NOT NULL, -- trace or roofline
    command TEXT,
    started_at INTEGER, -- seconds since 1970
    wall_ns INTEGER,
    exit_code INTEGER, -- NULL if a signal ended the program
    signal INTEGER,
    cuprobe_version TEXT,
    started_ns INTEGER -- since 1970, by the host's clock
);

CREATE TABLE warnings (
    id INTEGER PRIMARY KEY,
    text TEXT NOT NULL UNIQUE
);

-- Strings that many rows share.
CREATE TABLE texts (
    id INTEGER PRIMARY KEY,
    text TEXT NOT NULL
);

CREATE TABLE processes (
    id INTEGER PRIMARY KEY,
    run_id INTEGER NOT NULL REFERENCES runs,
    pid INTEGER,
    parent_pid INTEGER,
    command TEXT,
    backend TEXT, -- NULL if the process never started CUDA
    backend_library TEXT,
    backend_version INTEGER,
    dropped_records INTEGER,
    complete INTEGER, -- 0 if it ended without handing over its last records
    rank INTEGER, -- in a distributed job
    host TEXT -- only in a merged report: the name of the report that it came from
);

CREATE TABLE devices (
    id INTEGER PRIMARY KEY,
    uuid TEXT,
    name TEXT,
    compute_major INTEGER,
    compute_minor INTEGER,
    sm_count INTEGER,
    sm_clock_khz INTEGER,
    memory_clock_khz INTEGER,
    memory_bus_bits INTEGER,
    l2_bytes INTEGER,
    memory_bytes INTEGER,
    cuda_version INTEGER, -- of the driver: 13000 is 13.0
    ordinal INTEGER -- CUDA's number for it, in the first process that used it
);

-- What cuDeviceGetAttribute said.
CREATE TABLE device_attributes (
    device_id INTEGER NOT NULL REFERENCES devices,
    attribute INTEGER NOT NULL, -- a CUdevice_attribute
    value INTEGER NOT NULL,
    PRIMARY KEY (device_id, attribute)
) WITHOUT ROWID;

-- How far counting on a GPU can be trusted.
CREATE TABLE checks (
    device_id INTEGER PRIMARY KEY REFERENCES devices,
    on_hardware INTEGER NOT NULL, -- 1 if its architecture's counts were compared with ncu's
    self_test TEXT NOT NULL -- passed, failed, skipped, not_run or unsupported
);

CREATE TABLE roofs (
    device_id INTEGER NOT NULL REFERENCES devices,
    name TEXT NOT NULL,
    per_second REAL NOT NULL, -- bytes for dram, l2 and l1; operations for the rest
    sm_clock_khz INTEGER,
    method TEXT,
    measured_at INTEGER, -- seconds since 1970
    driver TEXT,
    busy INTEGER, -- 1 if other work shared the GPU
    PRIMARY KEY (device_id, name)
);

CREATE TABLE kernels (
    id INTEGER PRIMARY KEY,
    code_hash TEXT, -- 16 hex digits
    mangled_name TEXT NOT NULL
);

CREATE TABLE shapes (
    id INTEGER PRIMARY KEY,
    grid_x INTEGER,
    grid_y INTEGER,
    grid_z INTEGER,
    block_x INTEGER,
    block_y INTEGER,
    block_z INTEGER,
    cluster_x INTEGER, -- 0 in a launch without clusters
    cluster_y INTEGER,
    cluster_z INTEGER,
    registers INTEGER,
    static_shared_bytes INTEGER,
    dynamic_shared_bytes INTEGER,
    local_bytes_per_thread INTEGER
);

-- What one launch did. Launches with equal counts share a row.
CREATE TABLE counts (
    id INTEGER PRIMARY KEY,
    fadd INTEGER,
    fmul INTEGER,
    ffma INTEGER,
    dadd INTEGER,
    dmul INTEGER,
    dfma INTEGER,
    hadd INTEGER,
    hmul INTEGER,
    hfma INTEGER,
    fp16_flops INTEGER,
    dp4a_ops INTEGER,
    tensor_fp16_acc16 INTEGER,
    tensor_fp16_acc32 INTEGER,
    tensor_bf16 INTEGER,
    tensor_tf32 INTEGER,
    tensor_fp8_acc16 INTEGER,
    tensor_fp8_acc32 INTEGER,
    tensor_fp64 INTEGER,
    tensor_int8 INTEGER,
    tensor_int1 INTEGER,
    requested_read_bytes INTEGER,
    requested_write_bytes INTEGER,
    sector_read_bytes INTEGER,
    sector_write_bytes INTEGER,
    unique_read_bytes INTEGER,
    unique_write_bytes INTEGER,
    tensor_fp4 INTEGER,
    tma_read_bytes INTEGER,
    tma_write_bytes INTEGER,
    shared_read_bytes INTEGER,
    shared_write_bytes INTEGER,
    local_read_bytes INTEGER,
    local_write_bytes INTEGER,
    sfu_instructions INTEGER,
    thread_instructions INTEGER,
    partial TEXT, -- the columns that are only lower bounds, with spaces between
    gaps TEXT -- why some are NULL or partial: words with spaces between
);

-- Launch order is call_ns, start_ns, id.
CREATE TABLE launches (
    id INTEGER PRIMARY KEY,
    kernel_id INTEGER NOT NULL REFERENCES kernels,
    shape_id INTEGER REFERENCES shapes,
    process_id INTEGER REFERENCES processes,
    device_id INTEGER REFERENCES devices,
    start_ns INTEGER,
    time_ns INTEGER,
    time_source TEXT NOT NULL DEFAULT 'none',
    call_ns INTEGER,
    thread INTEGER,
    correlation INTEGER,
    context INTEGER,
    stream INTEGER,
    graph INTEGER,
    graph_node INTEGER,
    counts_id INTEGER REFERENCES counts,
    counts_source TEXT NOT NULL DEFAULT 'none',
    reason_id INTEGER REFERENCES texts -- why there are no counts
);

-- Copies and memsets.
CREATE TABLE transfers (
    id INTEGER PRIMARY KEY,
    process_id INTEGER REFERENCES processes,
    device_id INTEGER REFERENCES devices,
    start_ns INTEGER,
    time_ns INTEGER,
    kind TEXT NOT NULL,
    bytes INTEGER,
    pageable INTEGER,
    correlation INTEGER,
    context INTEGER,
    stream INTEGER
);

-- Calls of the CUDA runtime and driver.
CREATE TABLE calls (
    id INTEGER PRIMARY KEY,
    process_id INTEGER REFERENCES processes,
    name_id INTEGER REFERENCES texts,
    start_ns INTEGER,
    time_ns INTEGER,
    thread INTEGER,
    correlation INTEGER,
    result INTEGER
);

-- NVTX ranges and marks.
CREATE TABLE ranges (
    id INTEGER PRIMARY KEY,
    process_id INTEGER REFERENCES processes,
    name_id INTEGER REFERENCES texts,
    domain_id INTEGER REFERENCES texts,
    start_ns INTEGER,
    time_ns INTEGER,
    kind TEXT NOT NULL,
    thread INTEGER
);

-- When cuprobe held a process to count a launch. This is not the program's time.
CREATE TABLE pauses (
    id INTEGER PRIMARY KEY,
    process_id INTEGER REFERENCES processes,
    start_ns INTEGER,
    time_ns INTEGER
);

-- The source files of kernels that were built with line info.
CREATE TABLE files (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL,
    text TEXT -- as it was during the run; NULL if unreadable, too large or left out
);

-- How the counts of a launch divide among its kernel's source lines.
CREATE TABLE lines (
    kernel_id INTEGER NOT NULL REFERENCES kernels,
    launch_counts_id INTEGER NOT NULL REFERENCES counts, -- holds for the launches with these
    file_id INTEGER NOT NULL REFERENCES files,
    line INTEGER NOT NULL, -- 0 for the code that has none
    counts_id INTEGER NOT NULL REFERENCES counts,
    PRIMARY KEY (kernel_id, launch_counts_id, file_id, line)
) WITHOUT ROWID;

-- The options of a run through `cuprobe ncu` or `nvprof`, which say what an import shows.
CREATE TABLE peer_options (
    id INTEGER PRIMARY KEY,
    tool TEXT NOT NULL,
    name TEXT NOT NULL, -- the long form, without dashes
    value TEXT NOT NULL
);

-- The hardware metrics that --counters asked for.
CREATE TABLE metrics (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    unit TEXT NOT NULL
);

-- What the hardware measured for a launch, in a run of its own. Without a row, it is unknown.
CREATE TABLE measurements (
    launch_id INTEGER NOT NULL REFERENCES launches,
    metric_id INTEGER NOT NULL REFERENCES metrics,
    value REAL NOT NULL,
    PRIMARY KEY (launch_id, metric_id)
) WITHOUT ROWID;
