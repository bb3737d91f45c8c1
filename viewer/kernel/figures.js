// The cards of a kernel's page that show its figures.
import { data } from "viewer/data.js";
import { html } from "viewer/parts/dom.js";
import { Table } from "viewer/parts/table.js";
import { UNKNOWN, amount, count, dimensions, percent, plural, ratio, time } from "viewer/parts/units.js";
import { estimated, total } from "viewer/parts/totals.js";
import { CAUTIONS, roofName, roofValue } from "viewer/parts/verdicts.js";
import { card, facts, meters, remark } from "viewer/parts/widgets.js";
import { LIMITER, BYTES, FLOPS, INT_OPS, LAUNCHES, SHARE, TIME, figureColumn } from "viewer/views/columns.js";

/** @type {Record<string, string>} */
const GAPS = {
    bulk_copy: "TMA or bulk copies move bytes that were not counted.",
    texture: "Bytes leave out textures, surfaces and multicast loads.",
    outside_address: "Unique bytes leave out addresses outside the known allocations.",
    no_room: "The GPU had no room to count unique bytes.",
    from_ptx: "Counts are those of the PTX, whose operations the compiler fuses and expands.",
    outside_call: "Counts leave out calls into separately compiled code.",
};

/** @type {Record<string, string>} */
const LIMITS = { warps: "Warp slots", blocks: "Block slots", registers: "Registers", shared_memory: "Shared memory" };

/** @param {Kernel} kernel */
export function sharesCard(kernel) {
    const device = data.report.devices[kernel.device ?? -1];
    if (kernel.share === null) return null;
    /** @type {["dram" | "l2" | "l1", string][]} */
    const levels = [
        ["dram", "unique bytes"],
        ["l2", "TMA's bytes"],
        ["l1", "sector bytes"],
    ];
    const mix =
        kernel.unit &&
        `of ${amount(kernel.own_roof, kernel.int_ops ? "OP/s" : "FLOP/s")}, mostly ${roofName(kernel.unit)}`;
    const rows = [
        { name: "Compute", colour: "compute", fraction: kernel.compute_share, remark: mix ?? "" },
        ...levels
            .filter(([level]) => level !== "l2" || kernel.l2_share)
            .map(([level, bytes]) => ({
                name: roofName(level),
                colour: level,
                fraction: kernel[/** @type {const} */ (`${level}_share`)],
                remark: `of ${roofValue(device, level)}, in ${bytes}`,
            })),
    ];
    return card(
        "Shares of peak",
        "Of the roofs measured on this GPU. The compute roof is that of its own mix.",
        meters(rows.map((row) => ({ ...row, figure: estimated(kernel, percent(row.fraction)) }))),
        kernel.varying_launches > 0 && remark("Some counts are estimates from a like launch."),
        kernel.caution && remark(CAUTIONS[kernel.caution].meaning),
        kernel.bound === "none" &&
            !kernel.limiter &&
            remark("No measured roof bounds it. Look for latency, a small grid or shared memory."),
    );
}

/** @param {Kernel} kernel */
export function operationsCard(kernel) {
    /** @type {[string, Figure][]} */
    const parts = [
        ["Tensor cores", kernel.tensor_mix],
        ["fp64", kernel.fp64_mix],
        ["fp32", kernel.fp32_mix],
        ["fp16", kernel.fp16_mix],
        ["dp4a", kernel.dp4a_mix],
    ];
    const hasOps = Boolean(kernel.flops || kernel.int_ops);
    return card(
        "Operation mix",
        hasOps || kernel.partial ? "Of all counted launches. A multiply-add is two." : "It does no counted arithmetic.",
        meters(
            parts
                .filter(([, fraction]) => fraction)
                .map(([name, fraction]) => ({
                    name,
                    fraction,
                    colour: "compute",
                    figure: estimated(kernel, percent(fraction)),
                })),
        ),
        html("div", "fact-grid", [
            facts([["FLOPs", total(kernel, "flops")]]),
            Boolean(kernel.int_ops) && facts([["Int ops", total(kernel, "int_ops")]]),
            hasOps && facts([["FLOP/B", estimated(kernel, ratio(kernel.intensity))]]),
            kernel.thread_instructions !== null && facts([["Instructions", total(kernel, "thread_instructions")]]),
            Boolean(kernel.sfu_instructions) && facts([["Special functions", total(kernel, "sfu_instructions")]]),
        ]),
    );
}

/** @param {Kernel} kernel */
export function memoryCard(kernel) {
    /** @type {[ByteKind | "tma" | "shared" | "local", string][]} */
    const kinds = [
        ["requested", "Requested"],
        ["sector", "Sectors touched"],
        ["unique", "Unique"],
        ["tma", "Through TMA"],
        ["shared", "Shared memory"],
        ["local", "Local memory"],
    ];
    const rows = kinds
        .map(([kind, name]) => {
            const fields = /** @type {Traffic[]} */ ([`${kind}_read_bytes`, `${kind}_write_bytes`]);
            const isUsed = fields.some((field) => kernel[field]);
            return {
                name,
                isUsed,
                texts: fields.map((field) => total(kernel, field, "B")),
            };
        })
        .filter(({ isUsed }, position) => isUsed || position < 3);
    /** @type {[string, Figure][]} */
    const ways = [
        ["Read coalescing", kernel.read_coalescing],
        ["Write coalescing", kernel.write_coalescing],
    ];
    return card(
        "Memory traffic",
        "Of all counted launches. Coalescing is requested ÷ sector bytes.",
        new Table(
            [
                { title: "Bytes", style: "name", cell: (row) => row.name },
                { title: "Read", cell: (row) => row.texts[0] },
                { title: "Written", cell: (row) => row.texts[1] },
            ],
            rows,
        ).element,
        meters(
            ways
                .filter(([, fraction]) => fraction !== null)
                .map(([name, fraction]) => ({
                    name,
                    fraction,
                    colour: "accent",
                    figure: estimated(kernel, percent(fraction)),
                    remark: (fraction ?? 0) > 1.005 ? "threads share data" : "",
                })),
        ),
        kernel.gaps?.split(" ").map((gap) => remark(GAPS[gap] ?? gap)) ?? [],
    );
}

/** @param {Variant} variant */
function sharedBytes({ static_shared_bytes: fixed, dynamic_shared_bytes: dynamic }) {
    return fixed === null && dynamic === null ? null : (fixed ?? 0) + (dynamic ?? 0);
}

/** @param {Kernel} kernel */
export function occupancyCard(kernel) {
    const [main] = kernel.variants;
    if (kernel.occupancy === null) return null;
    const most = kernel.blocks_allowed.blocks ?? 1;
    const allowed = Object.entries(kernel.blocks_allowed).filter(([, blocks]) => blocks !== null && blocks <= most);
    return card(
        "Occupancy",
        `Blocks that each resource lets an SM hold${kernel.variant_count > 1 ? ", for the first shape below" : ""}.`,
        meters(
            allowed.map(([limit, blocks]) => ({
                name: LIMITS[limit],
                fraction: (blocks ?? 0) / most,
                figure: count(blocks),
                colour: blocks === kernel.blocks_per_sm ? "accent" : "none",
                remark: blocks === kernel.blocks_per_sm ? "the limit" : "",
            })),
        ),
        html(
            "div",
            "fact-grid",
            [
                ["Theoretical", percent(kernel.occupancy)],
                ["Achieved", kernel.achieved_occupancy === null ? null : percent(kernel.achieved_occupancy)],
                ["SMs at work", kernel.sm_active_share === null ? null : percent(kernel.sm_active_share)],
                ["Waves", ratio(kernel.waves)],
                ["Registers", count(main.registers)],
                ["Shared memory", amount(sharedBytes(main), "B")],
                ["Local memory", amount(main.local_bytes_per_thread, "B")],
            ].map(([name, value]) => value && facts([[name, value]])),
        ),
        kernel.achieved_occupancy !== null && kernel.occupancy_evidence && remark(kernel.occupancy_evidence),
    );
}

/** @param {Kernel} kernel */
export function shapesCard(kernel) {
    const { variants } = kernel;
    const hidden = kernel.variant_count - variants.length;
    const counted = kernel.counted_launches > 0;
    const sizes = (/** @type {"grid" | "block" | "cluster"} */ name) => (/** @type {Variant} */ variant) =>
        variant[`${name}_x`] ? dimensions([variant[`${name}_x`], variant[`${name}_y`], variant[`${name}_z`]]) : UNKNOWN;
    /** @type {(import("viewer/parts/table.js").Column<Variant> | false)[]} */
    const columns = [
        { title: "Grid", style: "text", cell: sizes("grid") },
        { title: "Block", style: "text", cell: sizes("block") },
        variants.some((variant) => variant.cluster_x) && {
            title: "Cluster",
            style: "text",
            cell: sizes("cluster"),
        },
        LAUNCHES,
        TIME,
        figureColumn("Mean", "mean_ns", time),
        figureColumn("Occupancy", "occupancy", percent),
        figureColumn("Waves", "waves", ratio),
        counted && FLOPS,
        Boolean(kernel.int_ops) && INT_OPS,
        counted && BYTES,
        counted && LIMITER,
        counted && SHARE,
    ];
    return card(
        "Shapes",
        counted ? "Launches of one shape and with equal counts. FLOPs and bytes are for one launch." : null,
        new Table(
            columns.flatMap((column) => column || []),
            variants,
        ).element,
        hidden > 0 && remark(`${plural(hidden, "more has", "more have")} less time. The timeline has every launch.`),
    );
}

/** @param {Kernel} kernel */
export function metricsCard(kernel) {
    const fields = /** @type {Figures<string> & Work} */ (/** @type {unknown} */ (kernel));
    const used = data.metric_table.filter(({ name }) => fields[name]);
    /** @param {Metric} metric */
    const value = ({ name, unit, is_total }) =>
        is_total ? total(fields, name, unit === "byte" ? "B" : "") : estimated(kernel, ratio(fields[name]));
    /** @type {import("viewer/parts/table.js").Column<Metric>[]} */
    const columns = [
        { title: "Metric", style: "text", cell: (metric) => html("code", "", metric.name) },
        { title: "Value", cell: value },
        { title: "Meaning", style: "text", cell: (metric) => metric.meaning },
    ];
    return (
        used.length > 0 &&
        card("Metrics", "As CSV and JSON name them, without those that are 0.", new Table(columns, used, 8).element)
    );
}

/** @param {Kernel} kernel */
export function countersCard(kernel) {
    const fields = new Map(Object.entries(kernel));
    const known = data.report.metrics.filter(({ name }) => typeof fields.get(name) === "number");
    /** @type {[string, string][]} */
    const rows = known.map(({ name, unit }) => [
        name,
        unit === "byte" ? amount(fields.get(name), "B") : `${fields.get(name).toLocaleString("en")} ${unit}`,
    ]);
    return rows.length > 0 && card("Hardware counters", "The mean of the launches that were measured.", facts(rows));
}
