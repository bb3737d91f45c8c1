// The data that src/output/html/*.c put into the page. docs/reports.md explains the fields of `Report`.

/** A number, or nothing if it is unknown. */
type Figure = number | null | undefined;
type Figures<Name extends string> = Record<Name, number | null>;

type CountedKind = "unique" | "sector" | "requested";
/** "l2" and "dram" are modelled, and the capitals are measured by hardware counters. */
type ByteKind = CountedKind | "l2" | "dram" | "DRAM" | "L2" | "L1";
type Traffic = `${CountedKind | "tma" | "shared" | "local"}_${"read" | "write"}_bytes`;
type Axis = "x" | "y" | "z";
type Grid = Figures<`${"grid" | "block"}_${Axis}`>;
type Timing = Figures<"time_ns" | "median_ns" | "min_ns" | "max_ns">;

type Unit = "dram" | "l2" | "l1" | "shared" | "issue" | "fp32" | "fp64" | "fp16" | "int" | "sfu" | "tensor";
type Wait = `wait_${"memory" | "shared" | "barrier" | "dependency" | "other"}`;

interface Verdict extends Figures<"share" | `${"compute" | "dram" | "l2" | "l1"}_share`> {
    varying_launches: number;
    bound: string | null;
    roof: string | null;
    caution: string | null;
    /** Ranges and operators have none. */
    limiter?: string | null;
    limiter_title?: string | null;
}

interface Work extends Figures<"flops" | "int_ops" | "unique_bytes"> {
    partial: string | null;
}

interface Occupancy extends Figures<"occupancy" | "blocks_per_sm" | "waves"> {
    occupancy_limit: string | null;
}

interface KernelRow
    extends
        Timing,
        Work,
        Verdict,
        Occupancy,
        Figures<Traffic | `${CountedKind}_bytes`>,
        Figures<
            "device" | "time_share" | "best_saving_ns" | "intensity" | "flops_per_second" | "unique_bytes_per_second"
        >,
        Figures<`${"" | "read_" | "write_"}coalescing` | `${"fp64" | "fp32" | "fp16" | "dp4a" | "tensor"}_mix`>,
        Figures<`${Unit}_load` | "achieved_occupancy" | "sm_active_share" | "active_lanes" | "sm_clock_ghz">,
        Figures<"sfu_instructions" | "thread_instructions"> {
    short_name: string;
    name: string;
    mangled_name: string;
    code_hash: string | null;
    gaps: string | null;
    launches: number;
    counted_launches: number;
    partly_counted: boolean;
    limiter_evidence: string | null;
    occupancy_evidence: string | null;
    missing_passes: string | null;
    call_site: string | null;
}

/** Launches of one shape and with equal counts. Its work is that of one of them. */
interface Variant
    extends
        Grid,
        Work,
        Verdict,
        Occupancy,
        Figures<"time_ns" | "mean_ns" | `cluster_${Axis}`>,
        Figures<"registers" | "static_shared_bytes" | "dynamic_shared_bytes" | "local_bytes_per_thread"> {
    launches: number;
}

/** One of the launches that the limiter is of. The bytes are those on the way into a level from the one above. */
interface Typical
    extends
        Figures<`${"l1" | "shared" | "l2" | "tma" | "dram"}_${"read" | "write"}_bytes`>,
        Figures<
            "time_ns" | `${"l1" | "l2"}_hit_rate` | `${"requested" | "unique" | "local"}_bytes` | "passes_per_ideal"
        > {
    varying_launches: number;
    /** The busiest. */
    unit: Unit | null;
}

interface KernelDetails extends Figures<"ops_per_second" | "own_roof"> {
    label: string;
    /** The roof of the unit that does most of its arithmetic. */
    unit: string | null;
    intensities: Figures<ByteKind>;
    blocks_allowed: Figures<string>;
    typical: Typical;
    consumer_waits: Figures<Wait>;
    producer_waits: Figures<Wait>;
    variant_count: number;
    /** The longest few; never none. */
    variants: Variant[];
}

interface Kernel extends KernelRow, KernelDetails {
    position: number;
}

interface Device extends Figures<"compute_major" | "compute_minor" | "sm_count" | "memory_bytes" | "cuda_version"> {
    device: number;
    name: string | null;
    roofs: Figures<string>;
}

interface Run extends Figures<
    "started_at" | "wall_ns" | "exit_code" | "signal" | "kernel_time_ns" | "counted_time_share"
> {
    mode: string;
    command: string | null;
    cuprobe_version: string | null;
    launches: number;
    counted_launches: number;
    varying_launches: number;
    partial_launches: number;
}

interface Activity extends Figures<"start_ns" | "span_ns" | "busy_ns" | "idle_ns" | "paused_ns"> {
    device: number;
}

interface Advice extends Figures<"stake_ns" | "device" | "kernel" | "line" | "offset"> {
    file: string | null;
    call_site: string | null;
    rule: string;
    title: string;
    evidence: string;
    remedy: string;
}

interface Line
    extends
        Figures<
            | "flops"
            | "int_ops"
            | "requested_bytes"
            | "sector_bytes"
            | "coalescing"
            | "thread_instructions"
            | "shared_wavefronts"
            | "active_lanes"
        >,
        Figures<Wait | "warp_time_share" | "line" | "offset"> {
    kernel: number;
    /** An instruction that stands in for a line has none. */
    file: string | null;
    opcode: string | null;
    partial: string | null;
    launches: number;
}

interface Site
    extends
        Place,
        Figures<"time_ns" | "time_share" | "backward_ns" | "idle_ns">,
        Figures<"launches" | "transfers" | "waits"> {
    main_kernel: string | null;
    module: string | null;
    operator: string | null;
    shapes: string | null;
}

interface Idle extends Place {
    device: number;
    cause: string;
    title: string;
    is_before: boolean;
    idle_ns: number;
    /** The part before work that had been asked for earlier too. */
    repeated_ns: number;
    count: number;
}

interface Report extends Gauges {
    sites: Site[];
    idle: Idle[];
    run: Run;
    devices: Device[];
    processes: { pid: Figure; rank: Figure; host: string | null; command: string | null }[];
    kernels: KernelRow[];
    /** Each is also a field of every kernel. */
    metrics: { name: string; unit: string }[];
    transfers: (Timing & { kind: string | null; pageable: boolean; count: number; bytes: Figure })[];
    calls: (Timing & { name: string | null; count: number })[];
    activity: Activity[];
    launch_bound: { device: number; start_ns: number; time_ns: number; idle_ns: number }[];
    advice: Advice[];
    lines: Line[];
    files: { file: string; text: string | null }[];
}

interface LaunchKind extends Grid, Work {
    type: "launch";
    kernel: number;
    time_source: string;
    counts_source: string;
    reason: string | null;
    in_graph: boolean;
    site: string | null;
}

interface NamedKind {
    type: "transfer" | "call" | "range" | "pause";
    name: string | null;
    /** A range's domain, or "pageable". */
    detail?: string;
    bytes?: number;
    is_mark?: boolean;
    site?: string;
}

interface IdleKind {
    type: "idle";
    /** Its position in the report's `idle`. */
    row: number;
}

type Kind = LaunchKind | NamedKind | IdleKind;

interface Lane extends Figures<"process" | "device" | "number"> {
    type: "stream" | "idle" | "pauses" | "ranges" | "calls" | "unplaced";
    count: number;
}

interface RangePart extends Work, Figures<"time_ns" | "time_share"> {
    /** Of a kernel. */
    device?: Figure;
    name: string;
    launches: number;
    counted_launches: number;
}

interface RangeRow
    extends
        RangePart,
        Verdict,
        Figures<"wall_ns" | "span_ns" | "peak_share" | "peak_dram_share" | "counted_time_share" | "energy_joules"> {
    domain: string | null;
    depth: number;
    count: number;
    paused_count: number;
    kernel_count: number;
    /** The longest few, by their short names. */
    kernels: RangePart[];
}

interface RangeTable {
    row_count: number;
    outside_launches: number;
    outside_ns: Figure;
    /** The longest, each followed by those in it. */
    rows: RangeRow[];
}

interface Metric {
    name: string;
    unit: string;
    meaning: string;
    is_total: boolean;
}

interface ReportData {
    metric_table: Metric[];
    ranges?: RangeTable;
    operators?: RangeTable;
    report: Report;
    details: KernelDetails[];
    units: { id: Unit; title: string }[];
    waits: { id: Wait; title: string }[];
    flame: FlameNode[];
    roofs: { id: string; name: string; unit: string; is_memory: boolean }[];
    notes: { text: string; is_detail: boolean }[];
    timeline: { kinds: Kind[]; lanes: Lane[] };
}
