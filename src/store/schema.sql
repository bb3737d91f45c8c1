-- A cuprobe report; docs/report-format.md is the guide to it.
-- Later releases may add tables, columns and words. user_version rises only when a reader of the
-- old version would be misled. Unknown is NULL. Times are nanoseconds since the program's start.
PRAGMA application_id = 1129664594; -- "CUPR"
PRAGMA user_version = 2;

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

-- What samples have values of: the stored metrics of docs/metrics.md, and hardware metrics.
CREATE TABLE sample_metrics (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    unit TEXT NOT NULL,
    pass TEXT NOT NULL,
    provenance TEXT NOT NULL, -- exact, measured, modelled or hardware
    level TEXT NOT NULL -- instruction if sites have values of it too, or else launch
);

-- An instruction of a kernel. Its machine code is never stored.
CREATE TABLE sites (
    id INTEGER PRIMARY KEY,
    kernel_id INTEGER NOT NULL REFERENCES kernels,
    offset INTEGER, -- in bytes; NULL where the site stands for a whole line
    opcode TEXT, -- its name
    file_id INTEGER REFERENCES files, -- NULL in a kernel without line info
    line INTEGER -- 0 for the code that has none
);

-- What one pass found in one launch. Launches with equal results share a sample.
CREATE TABLE samples (
    id INTEGER PRIMARY KEY,
    pass TEXT NOT NULL,
    gaps TEXT, -- why some values are unknown or lower bounds: words with spaces between
    reason TEXT -- why the pass gave no values at all
);

-- For the whole launch. Without a row, the value is unknown.
CREATE TABLE sample_values (
    sample_id INTEGER NOT NULL REFERENCES samples,
    metric_id INTEGER NOT NULL REFERENCES sample_metrics,
    value NOT NULL, -- a whole number, except from the hardware
    is_lower_bound INTEGER NOT NULL,
    PRIMARY KEY (sample_id, metric_id)
) WITHOUT ROWID;

-- A site's part of such a value, and as certain as that. Parts of 0 have no row.
CREATE TABLE site_values (
    sample_id INTEGER NOT NULL REFERENCES samples,
    site_id INTEGER NOT NULL REFERENCES sites,
    metric_id INTEGER NOT NULL REFERENCES sample_metrics,
    value INTEGER NOT NULL,
    PRIMARY KEY (sample_id, site_id, metric_id)
) WITHOUT ROWID;

-- A launch's counts: a sample of each pass that ran a rewritten copy. Like launches share a set.
CREATE TABLE sample_sets (
    id INTEGER PRIMARY KEY
);

CREATE TABLE sample_set_members (
    set_id INTEGER NOT NULL REFERENCES sample_sets,
    sample_id INTEGER NOT NULL REFERENCES samples,
    PRIMARY KEY (set_id, sample_id)
) WITHOUT ROWID;

-- A launch's sample of the hardware's counters.
CREATE TABLE launch_samples (
    launch_id INTEGER PRIMARY KEY REFERENCES launches,
    sample_id INTEGER NOT NULL REFERENCES samples
);

-- An entry of a call stack. The last three kinds are PyTorch's.
CREATE TABLE frames (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL, -- python, native, module, operator or backward
    owner TEXT NOT NULL, -- user, library or framework
    function_id INTEGER REFERENCES texts, -- or a module's class, or an operator
    path_id INTEGER REFERENCES texts, -- of the source file
    file_id INTEGER REFERENCES files, -- the same file, if it is the user's
    line INTEGER,
    detail_id INTEGER REFERENCES texts, -- a module's name in its model; an operator's input shapes
    binary_id INTEGER REFERENCES texts, -- of a native frame
    offset INTEGER -- without a line: bytes into the function, or else into the binary
);

-- A frame on top of its caller's stack, which has a lower id.
CREATE TABLE stacks (
    id INTEGER PRIMARY KEY,
    caller_id INTEGER REFERENCES stacks,
    frame_id INTEGER NOT NULL REFERENCES frames
);

-- Where a Python thread was found, for so long, between two CUDA calls.
CREATE TABLE host_samples (
    id INTEGER PRIMARY KEY,
    process_id INTEGER REFERENCES processes,
    start_ns INTEGER,
    time_ns INTEGER,
    thread INTEGER,
    stack_id INTEGER REFERENCES stacks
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
    counts_id INTEGER REFERENCES sample_sets,
    counts_source TEXT NOT NULL DEFAULT 'none',
    reason_id INTEGER REFERENCES texts, -- why there are no counts
    stack_id INTEGER REFERENCES stacks -- in a graph: from where it was captured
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
    stream INTEGER,
    call_ns INTEGER,
    thread INTEGER,
    stack_id INTEGER REFERENCES stacks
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
    result INTEGER,
    stack_id INTEGER REFERENCES stacks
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

-- GPU memory that a process held. Tensors lie within segments, so never add those two up.
CREATE TABLE allocations (
    id INTEGER PRIMARY KEY,
    process_id INTEGER REFERENCES processes,
    device_id INTEGER REFERENCES devices,
    start_ns INTEGER,
    time_ns INTEGER, -- NULL if it was never freed
    kind TEXT NOT NULL, -- device, managed, segment or tensor
    bytes INTEGER,
    stack_id INTEGER REFERENCES stacks
);

-- Requests for GPU memory that failed.
CREATE TABLE shortages (
    id INTEGER PRIMARY KEY,
    process_id INTEGER REFERENCES processes,
    device_id INTEGER REFERENCES devices,
    start_ns INTEGER,
    kind TEXT NOT NULL, -- device or tensor
    bytes INTEGER,
    free_bytes INTEGER, -- on the whole GPU
    stack_id INTEGER REFERENCES stacks
);

-- What NVML said of a whole GPU, about every 100 ms.
CREATE TABLE power_samples (
    id INTEGER PRIMARY KEY,
    device_id INTEGER NOT NULL REFERENCES devices,
    start_ns INTEGER,
    energy_mj INTEGER, -- since the driver was loaded
    power_mw INTEGER,
    limit_mw INTEGER,
    sm_clock_khz INTEGER,
    memory_clock_khz INTEGER,
    throttles TEXT -- power_cap, heat, power_brake and hardware, with spaces between; or empty
);

-- The source files of kernels that were built with line info, and of the user's frames.
CREATE TABLE files (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL,
    text TEXT, -- only with --source
    bytes INTEGER, -- this and the hash are NULL if the file was not read, as with --no-source
    hash TEXT -- XXH3 of the text, in 16 hex digits
);

-- The options of a run through `cuprobe ncu` or `nvprof`, which say what an import shows.
CREATE TABLE peer_options (
    id INTEGER PRIMARY KEY,
    tool TEXT NOT NULL,
    name TEXT NOT NULL, -- the long form, without dashes
    value TEXT NOT NULL
);
