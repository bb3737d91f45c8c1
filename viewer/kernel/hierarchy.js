// The memory hierarchy as a picture: what a typical launch moves between its levels.
import { html } from "viewer/parts/dom.js";
import { greatest } from "viewer/parts/numbers.js";
import { estimated } from "viewer/parts/totals.js";
import { amount, percent, ratio } from "viewer/parts/units.js";
import { familyOf } from "viewer/parts/verdicts.js";
import { bar, card } from "viewer/parts/widgets.js";

/** Each is also an area of the style sheet's grid. */
const PATHS = /** @type {const} */ (["l1", "shared", "l2", "tma", "dram"]);
const WAYS = /** @type {const} */ (["read", "write"]);
const WIDEST_ARROW = 12;

/**
 * @param {Typical} typical
 * @param {(typeof PATHS)[number]} path to this level from the one above
 * @param {number} most bytes on any
 */
function arrows(typical, path, most) {
    const ways = WAYS.map((way) => {
        const bytes = typical[`${path}_${way}_bytes`];
        const thickness = 1 + Math.round((WIDEST_ARROW - 1) * Math.sqrt((bytes ?? 0) / most || 0));
        return html(
            "div",
            { class: `flow ${way} ${bytes ? "" : "unused"}`, style: `--thickness: ${thickness}px` },
            html(
                "span",
                "",
                html("small", "", way === "read" ? "read " : "written "),
                estimated(typical, amount(bytes, "B")),
            ),
            html("i"),
        );
    });
    return html(
        "div",
        { class: "path", style: `grid-area: to-${path}` },
        path === "tma" && html("small", "", "by TMA"),
        ways,
    );
}

/**
 * @param {Kernel} kernel
 * @param {"l1" | "shared" | "l2" | "dram" | "threads"} id
 * @param {string} title
 * @param {(string | false)[]} remarks
 */
function level(kernel, id, title, remarks) {
    const load = id === "threads" ? null : kernel[`${id}_load`];
    return html(
        "div",
        { class: id === kernel.typical.unit ? "level busiest" : "level", style: `grid-area: ${id}` },
        html("b", "", title),
        load !== null && [html("span", "", `${percent(load)} busy`), bar([load, familyOf(id)])],
        remarks.map((text) => text && html("small", "", text)),
    );
}

/** @param {Kernel} kernel */
export function hierarchyCard(kernel) {
    const { typical } = kernel;
    const most = greatest(PATHS.flatMap((path) => WAYS.map((way) => typical[`${path}_${way}_bytes`])));
    if (!most || (typical.dram_read_bytes === null && kernel.issue_load === null)) return null;
    const hits = (/** @type {Figure} */ rate) => rate !== null && `${percent(rate)} of reads hit`;
    const size = (/** @type {Figure} */ bytes, /** @type {string} */ words) =>
        Boolean(bytes) && `${amount(bytes, "B")} ${words}`;
    const hasTma = Boolean(typical.tma_read_bytes || typical.tma_write_bytes);
    const hasShared = hasTma || Boolean(typical.shared_read_bytes || typical.shared_write_bytes);
    const passes = Boolean(typical.passes_per_ideal) && `${ratio(typical.passes_per_ideal)}× the least passes`;
    return card(
        "Memory hierarchy",
        "The bytes of one launch. Those at L2 and DRAM, and the hits, are modelled from cold caches.",
        html(
            "div",
            hasShared ? "hierarchy with-shared" : "hierarchy",
            level(kernel, "threads", "Threads", [size(typical.requested_bytes, "asked for")]),
            arrows(typical, "l1", most),
            level(kernel, "l1", "L1", [hits(typical.l1_hit_rate), size(typical.local_bytes, "of local memory")]),
            hasShared && [arrows(typical, "shared", most), level(kernel, "shared", "Shared memory", [passes])],
            arrows(typical, "l2", most),
            hasTma && arrows(typical, "tma", most),
            level(kernel, "l2", "L2", [hits(typical.l2_hit_rate)]),
            arrows(typical, "dram", most),
            level(kernel, "dram", "DRAM", [size(typical.unique_bytes, "unique")]),
        ),
    );
}
