// The data that both pages have of a program's lines, stacks, memory and power.

interface Place {
    call_site: string | null;
    file: string | null;
    line: number | null;
    function: string | null;
    label?: string | null;
    source?: string | null;
}

interface FlameNode {
    parent: number | null;
    name: string;
    kind: "root" | "own" | "library" | "framework" | "module" | "operator" | "kernel" | "transfer";
    kernel: number | null;
    time_ns: number;
    before_ns?: number;
    source?: string;
}

interface Holder extends Place, Figures<"bytes" | "share" | "count" | "largest_bytes"> {
    operator: string | null;
    backward: boolean;
}

interface OutOfMemory extends Figures<"bytes" | `${"free" | "in_use" | "reserved" | "other"}_bytes`> {
    count: number;
    call_site: string | null;
    held: Holder[];
}

interface Memory extends Figures<"pid" | "rank" | "device" | "peak_bytes" | "peak_ns" | "peak_reserved_bytes"> {
    has_tensors: boolean;
    timeline: { start_ns: number; bytes: Figure; reserved_bytes: Figure }[];
    held: Holder[];
    out_of_memory: OutOfMemory | null;
}

interface Power
    extends
        Figures<"energy_joules" | "measured_ns" | `${"mean" | "peak" | "limit"}_watts`>,
        Figures<"throttled_share" | "throttled_sm_clock_khz"> {
    device: number;
    throttle: string | null;
    samples: { start_ns: number; watts: Figure; sm_clock_khz: Figure; throttles: string | null }[];
}

interface Gauges {
    /** The largest peak first. */
    memory: Memory[];
    power: Power[];
}
