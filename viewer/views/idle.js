// Why the GPUs were idle.
import { data } from "viewer/data.js";
import { html } from "viewer/parts/dom.js";
import { greatest } from "viewer/parts/numbers.js";
import { placeCell } from "viewer/parts/sites.js";
import { Table } from "viewer/parts/table.js";
import { count, time } from "viewer/parts/units.js";
import { bar, card, remark } from "viewer/parts/widgets.js";

const FIRST_ROWS = 6;

/** The longest first. cuprobe's pauses are not the program's. */
export const idleCauses = data.report.idle.filter(({ cause }) => cause !== "cuprobe");

/** Counting slows the host between the pauses too. */
export const isMostlyPaused = data.report.activity.some((gpu) => 2 * (gpu.paused_ns ?? 0) > (gpu.span_ns ?? 0));

/**
 * Leads to its longest gap.
 * @param {Idle} row
 * @param {string} text
 */
export function idleLink(row, text) {
    return html("a", { href: `#timeline/idle/${data.report.idle.indexOf(row)}` }, text);
}

/** @param {Idle} row */
function causeCell(row) {
    return [
        idleLink(row, row.title),
        data.report.devices.length > 1 && html("small", "", ` GPU ${row.device}`),
        row.label && html("span", "", row.is_before ? " before " : " at ", placeCell(row)),
    ];
}

export function idleCard() {
    const longest = greatest(idleCauses.map((row) => row.idle_ns));
    /** @type {import("viewer/parts/table.js").Column<Idle>[]} */
    const columns = [
        { title: "Cause", style: "name", cell: causeCell },
        { title: "Gaps", cell: (row) => count(row.count) },
        { title: "Idle", cell: (row) => time(row.idle_ns) },
        { title: "", style: "picture", cell: (row) => bar([row.idle_ns / longest, "idle"]) },
    ];
    return (
        idleCauses.length > 0 &&
        card(
            "Why the GPU was idle",
            "Each idle moment has one cause, and the line that the host was in.",
            new Table(columns, idleCauses, FIRST_ROWS).element,
            isMostlyPaused && remark("Counting slowed the host, so these are too long. cuprobe trace gives true ones."),
        )
    );
}
