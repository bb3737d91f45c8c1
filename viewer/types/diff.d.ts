// What `cuprobe diff --format json` writes, which is most of the data of a diff's page.

interface DiffSide extends Figures<"time_ns" | "steady_ns" | "flops" | "unique_bytes" | "share"> {
    code_hash?: string | null;
    limiter_title?: string | null;
    longest_wait?: string | null;
    longest_wait_share: Figure;
    launches: number;
    counted_launches: number;
    partial: string | null;
}

interface DiffRow extends Figures<"time_change" | "noise"> {
    short_name: string;
    name: string;
    paired_by: "code" | "name" | null;
    change: "unknown" | "same" | "faster" | "slower" | "added" | "removed";
    cause?: string | null;
    regressed: boolean;
    before: DiffSide | null;
    after: DiffSide | null;
}

interface DiffReport {
    file: string;
    command: string | null;
    gpu: string | null;
}

type BothTimes = Figures<"before_ns" | "after_ns">;
type DiffSite = Place & Figures<"time_ns" | "idle_ns">;

interface Diff {
    threshold: number;
    regressed: boolean;
    before: DiffReport;
    after: DiffReport;
    notes: string[];
    total: DiffRow;
    kernels: DiffRow[];
    wall: BothTimes;
    busy: BothTimes;
    idle: (BothTimes & { cause: string; title: string })[];
    sites: { before: DiffSite | null; after: DiffSite | null }[];
}

interface DiffData {
    diff: Diff;
    before: Gauges & { gpus: number };
    after: Gauges & { gpus: number };
    flame: FlameNode[];
}
