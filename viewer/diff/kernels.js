// The table of the kernels on both sides.
import { signedPercent, wonAndLost } from "viewer/diff/changes.js";
import { diff } from "viewer/diff/data.js";
import { html } from "viewer/parts/dom.js";
import { Table } from "viewer/parts/table.js";
import { total } from "viewer/parts/totals.js";
import { UNKNOWN, count, percent, prose, time } from "viewer/parts/units.js";
import { choice, foundKernels, searchBox } from "viewer/parts/widgets.js";

/** @param {DiffRow} row */
export function gainedNs({ before, after }) {
    return before?.steady_ns === null || after?.steady_ns === null
        ? 0
        : (after?.steady_ns ?? 0) - (before?.steady_ns ?? 0);
}

/**
 * A figure that is the same on both sides stands once.
 * @param {DiffRow} row
 * @param {(side: DiffSide) => string} format
 */
function bothSides({ before, after }, format) {
    const [first, second] = [before, after].flatMap((side) => (side ? format(side) : []));
    return second === undefined || first === second
        ? first
        : html("b", "both", html("span", "", `${first} →`), " ", html("span", "", second));
}

/**
 * @param {"flops" | "unique_bytes"} field
 * @param {string} unit
 */
function countedFigure(field, unit) {
    return (/** @type {DiffRow} */ row) => bothSides(row, (side) => total(side, field, unit));
}

/** @param {DiffRow} row */
function verdict(row) {
    const isRewritten = row.paired_by === "name" && Boolean(row.before?.code_hash && row.after?.code_hash);
    const word = row.regressed ? "regressed" : row.change;
    return [html("span", `change ${word}`, word), isRewritten && html("small", "beneath", " new code")];
}

/** @param {DiffSide} side */
function longestWait(side) {
    return side.longest_wait ? `${side.longest_wait} ${percent(side.longest_wait_share)}` : UNKNOWN;
}

/** @returns {import("viewer/parts/table.js").Column<DiffRow>[]} */
function columns() {
    /** @type {import("viewer/parts/table.js").Column<DiffRow>} */
    const limiter = {
        title: "Limiter",
        style: "text",
        cell: (row) => bothSides(row, (side) => side.limiter_title ?? UNKNOWN),
    };
    /** @type {import("viewer/parts/table.js").Column<DiffRow>} */
    const wait = {
        title: "Waits for",
        hint: "What takes most of the warps' time",
        style: "text",
        cell: (row) => bothSides(row, longestWait),
    };
    const counted = diff.total.before?.counted_launches || diff.total.after?.counted_launches;
    return [
        {
            title: "Kernel",
            style: "name",
            cell: (row) => [
                html("span", { title: row.name.slice(0, 600) }, row.short_name),
                row.cause && html("small", "beneath", prose(row.cause)),
            ],
            key: (row) => row.short_name,
        },
        { title: "Launches", cell: (row) => bothSides(row, (side) => count(side.launches)) },
        {
            title: "Before",
            cell: ({ before }) => before && time(before.time_ns),
            key: (row) => row.before?.time_ns,
        },
        {
            title: "After",
            cell: ({ after }) => after && time(after.time_ns),
            key: (row) => row.after?.time_ns,
        },
        {
            title: "Change",
            hint: "Leaves out stray slow launches",
            key: (row) => row.time_change,
            cell: (row) => row.before && row.after && signedPercent(row.time_change),
        },
        wonAndLost(diff.kernels, gainedNs),
        {
            title: "Noise",
            hint: "How far chance may move the change",
            cell: (row) => row.before && row.after && percent(row.noise),
        },
        ...(diff.kernels.some(({ before, after }) => before?.limiter_title || after?.limiter_title) ? [limiter] : []),
        ...(counted
            ? [
                  { title: "FLOPs", cell: countedFigure("flops", "") },
                  { title: "Bytes", cell: countedFigure("unique_bytes", "B") },
              ]
            : []),
        { title: "Verdict", style: "text", cell: verdict, key: (row) => row.change },
        ...(diff.kernels.some(({ before, after }) => before?.longest_wait || after?.longest_wait) ? [wait] : []),
    ];
}

export function kernelsTable() {
    const table = new Table(columns(), []).sortedByAddress();
    const update = () =>
        table.show(foundKernels(diff.kernels).filter((row) => which.chosen() === "all" || row.change !== "same"));
    /** @type {import("viewer/parts/widgets.js").Choice<string>} */
    const which = choice(
        "kernels",
        [
            { value: "all", text: "All" },
            { value: "changed", text: "Changed" },
        ],
        update,
    );
    const toolbar = html("div", "toolbar", searchBox("Find kernels", update), which.element);
    update();
    return [toolbar, html("section", "card flush", table.element)];
}
