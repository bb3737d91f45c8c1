// Starts the page that compares two reports.
import { html } from "viewer/parts/dom.js";
import { greatest } from "viewer/parts/numbers.js";
import { pageData, startShell } from "viewer/parts/shell.js";
import { Table } from "viewer/parts/table.js";
import { UNKNOWN, count, launchCount, percent, ratio, time } from "viewer/parts/units.js";
import { total } from "viewer/parts/totals.js";
import { bar, card, choice, facts, foundKernels, searchBox, tile } from "viewer/parts/widgets.js";

const { diff } = /** @type {{diff: Diff}} */ (pageData());

/** @param {Figure} change */
function signedPercent(change) {
    if (change === null || change === undefined) return UNKNOWN;
    if (change >= 9) return `${ratio(1 + change)}×`;
    return Math.abs(change) < 0.0005 ? "0%" : `${change > 0 ? "+" : "−"}${Math.abs(100 * change).toFixed(1)}%`;
}

/** @param {DiffRow} row */
function gainedNs({ before, after }) {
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
    return second === undefined || first === second ? first : html("b", "", `${first} → ${second}`);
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
    return [html("span", `change ${word}`, word), isRewritten && html("small", "", " new code")];
}

/** @returns {import("viewer/parts/table.js").Column<DiffRow>[]} */
function columns() {
    const most = greatest(diff.kernels.map((row) => Math.abs(gainedNs(row))));
    const counted = diff.total.before?.counted_launches || diff.total.after?.counted_launches;
    return [
        {
            title: "Kernel",
            style: "name",
            cell: (row) => html("span", { title: row.name.slice(0, 600) }, row.short_name),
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
        {
            title: "Time won and lost",
            style: "text picture",
            key: gainedNs,
            cell: (row) =>
                html("span", "diverging", bar([-gainedNs(row) / most, "dram"]), bar([gainedNs(row) / most, "compute"])),
        },
        {
            title: "Noise",
            hint: "How far chance may move the change",
            cell: (row) => row.before && row.after && percent(row.noise),
        },
        ...(counted
            ? [
                  { title: "FLOPs", cell: countedFigure("flops", "") },
                  { title: "Bytes", cell: countedFigure("unique_bytes", "B") },
              ]
            : []),
        { title: "Verdict", style: "text", cell: verdict, key: (row) => row.change },
    ];
}

function heading() {
    const limit = `${Number((100 * diff.threshold).toPrecision(6))}% and the noise`;
    const side = (/** @type {DiffReport} */ { file, command, gpu }) => [
        html("code", "", file),
        html(
            "small",
            "",
            [command, gpu].flatMap((part) => (part ? ` · ${part}` : [])),
        ),
    ];
    const title =
        diff.total.time_change === null
            ? "The times cannot be compared, as a report has none"
            : diff.regressed
              ? `Slower beyond ${limit}`
              : `No regression beyond ${limit}`;
    return html(
        "header",
        "heading",
        html("h1", "", title),
        facts([
            ["Before", side(diff.before)],
            ["After", side(diff.after)],
        ]),
    );
}

function tiles() {
    const { before, after, time_change: change, noise } = diff.total;
    const having = (/** @type {string} */ word) =>
        `${diff.kernels.filter((row) => row.change === word).length} ${word}`;
    return html(
        "div",
        "tiles",
        tile("Kernel time before", time(before?.time_ns), launchCount(before?.launches ?? 0)),
        tile("Kernel time after", time(after?.time_ns), launchCount(after?.launches ?? 0)),
        tile("Change", signedPercent(change), `without stray slow launches; noise ${percent(noise)}`),
        tile(
            "Kernels regressed",
            count(diff.kernels.filter((row) => row.regressed).length),
            ["slower", "faster", "added", "removed"].map(having).join(", "),
        ),
    );
}

/** @returns {View} */
function diffView() {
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
    const notes =
        diff.notes.length > 0 &&
        card(
            "Notes on the figures",
            null,
            html(
                "ul",
                "notes",
                diff.notes.map((note) => html("li", "", note)),
            ),
        );
    return {
        element: html("div", "stack", heading(), tiles(), notes, toolbar, html("section", "card flush", table.element)),
    };
}

startShell(`${diff.before.file} → ${diff.after.file}`, [{ id: "diff", title: "Diff", make: diffView }]);
