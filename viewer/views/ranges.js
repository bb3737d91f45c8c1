// The Ranges and Operators views. A row opens to show its longest kernels.
import { data, hasCounts, kernels } from "viewer/data.js";
import { energy } from "viewer/gauges/power.js";
import { numbersIn, remember } from "viewer/parts/address.js";
import { html } from "viewer/parts/dom.js";
import { Table } from "viewer/parts/table.js";
import { count, launchCount, percent, plural, time } from "viewer/parts/units.js";
import { estimated, isLowerBound, percentAtLeast } from "viewer/parts/totals.js";
import { kernelLink } from "viewer/parts/verdicts.js";
import { bar, button, remark, searchBox, searched } from "viewer/parts/widgets.js";
import { BOUND, BYTES, FLOPS, INT_OPS, LAUNCHES, SHARE, TIME, figureColumn } from "viewer/views/columns.js";

/** @typedef {RangePart & {depth: number, range: RangeRow | null}} Entry a range, or else one of its kernels */
/** @typedef {import("viewer/parts/table.js").Column<Entry>} Column */

const DEEPEST_INDENT = 12;
const SLOWED = " Counting slowed every range of the rows marked ≥: run more steps, or use --replay application.";
const kernelsByName = new Map(kernels.map((kernel) => [`${kernel.device} ${kernel.short_name}`, kernel]));

/**
 * @param {import("viewer/parts/table.js").Column<RangeRow>} column
 * @returns {Column} one that is blank for kernels
 */
function ofRange(column) {
    return { ...column, key: undefined, cell: ({ range }) => range && column.cell(range) };
}

/** @param {RangeRow} row */
function isSlowed(row) {
    return row.launches > 0 && row.paused_count === row.count;
}

/**
 * @param {string} title
 * @param {"peak_share" | "peak_dram_share"} field
 * @param {string[]} figures that the share comes from
 * @param {string} colour
 */
function peakColumn(title, field, figures, colour) {
    return ofRange({
        title,
        cell(row) {
            const isLow = (isSlowed(row) && row[field]) || figures.some((figure) => isLowerBound(row, figure));
            const text = isLow ? percentAtLeast(row[field]) : percent(row[field]);
            return row.launches > 0 && html("span", "with-bar", estimated(row, text), bar([row[field], colour]));
        },
    });
}

/** @returns {Column[]} */
function launchColumns() {
    const work = [FLOPS, ...(kernels.some((kernel) => kernel.int_ops) ? [INT_OPS] : []), BYTES];
    /** @type {Column[]} */
    const columns = [
        LAUNCHES,
        { ...TIME, title: "Kernel time" },
        figureColumn("%", "time_share", percent),
        ...(hasCounts ? work : []),
    ];
    return columns.map((column) => ({
        ...column,
        key: undefined,
        cell: (entry) => entry.launches > 0 && column.cell(entry),
    }));
}

/**
 * @param {Entry} entry
 * @param {Set<RangeRow>} opened
 * @param {(range: RangeRow) => void} toggle
 */
function nameCell({ name, device, depth, range }, opened, toggle) {
    const kernel = kernelsByName.get(`${device} ${name}`);
    const domain = range?.domain && html("small", "", range.domain);
    const text = name || "(unnamed)";
    const hidden = range && opened.has(range) ? range.kernel_count - range.kernels.length : 0;
    return html(
        "div",
        { class: "tree", style: `--depth: ${Math.min(depth, DEEPEST_INDENT)}` },
        range?.kernel_count
            ? button(text, () => toggle(range), {
                  class: "plain",
                  "aria-expanded": String(opened.has(range)),
              })
            : html("span", "", !range && kernel ? kernelLink(kernel) : text),
        domain,
        hidden > 0 && html("small", "", `its ${range?.kernels.length} longest of ${range?.kernel_count} kernels`),
    );
}

/**
 * @param {RangeTable} source
 * @param {string} noun
 * @param {Column[]} columns
 * @param {string} explanation
 * @returns {View}
 */
function treeView(source, noun, columns, explanation) {
    const opened = new Set(numbersIn("open").flatMap((position) => source.rows[position] ?? []));
    const found = (matches = searched()) => source.rows.filter(({ name }) => matches?.(name) ?? true);
    /** @returns {Entry[]} */
    const entries = () =>
        found().flatMap((range) => [
            { ...range, range },
            ...(opened.has(range)
                ? range.kernels.map((part) => ({ ...part, depth: range.depth + 1, range: null }))
                : []),
        ]);
    const toggle = (/** @type {RangeRow} */ range) => {
        if (!opened.delete(range)) opened.add(range);
        remember({ open: [...opened].map((each) => source.rows.indexOf(each)) });
        table.show(entries());
        table.body.rows[table.rows.findIndex((entry) => entry.range === range)].querySelector("button")?.focus();
    };
    /** @type {Table<Entry>} */
    const table = new Table(
        [{ title: "Name", style: "name", cell: (entry) => nameCell(entry, opened, toggle) }, ...columns],
        entries(),
    );
    const search = searchBox(`Find ${noun}s`, () => table.show(entries()));
    const status = [
        source.rows.length < source.row_count ? `The longest ${count(source.rows.length)} of ` : "",
        plural(source.row_count, noun),
        source.outside_launches > 0 && `; ${launchCount(source.outside_launches)} (${time(source.outside_ns)}) in none`,
    ];
    return {
        element: html(
            "div",
            "stack",
            html("div", "toolbar", search, html("span", "status", status)),
            html("section", "card flush", table.element),
            remark(explanation),
        ),
    };
}

export function rangesView() {
    const hasPauses = data.timeline.lanes.some(({ type }) => type === "pauses");
    const peaks = [
        peakColumn("Of peak", "peak_share", ["flops", "int_ops"], "compute"),
        peakColumn("Of DRAM", "peak_dram_share", ["unique_bytes"], "dram"),
        ofRange({
            title: "Counted",
            cell: (row) => row.launches > 0 && percent(row.counted_time_share),
        }),
    ];
    return treeView(
        /** @type {RangeTable} */ (data.ranges),
        "range",
        [
            ofRange(figureColumn("Count", "count", count)),
            ofRange(figureColumn("Wall", "wall_ns", time)),
            ofRange({ title: "GPU span", cell: (row) => Boolean(row.span_ns) && time(row.span_ns) }),
            ...launchColumns(),
            ...(hasCounts ? peaks : []),
            ...(data.ranges?.rows.some((row) => row.energy_joules)
                ? [ofRange(figureColumn("Energy", "energy_joules", energy))]
                : []),
        ],
        `Wall is the time on the host${hasPauses ? ", without cuprobe's pauses, which the timeline shows" : ""}. ` +
            "Kernel time is that of the kernels launched meanwhile. " +
            (hasCounts ? "The shares of the compute and DRAM roofs are over the longer of Wall and GPU span." : "") +
            (data.ranges?.rows.some(isSlowed) ? SLOWED : ""),
    );
}

export function operatorsView() {
    return treeView(
        /** @type {RangeTable} */ (data.operators),
        "operator",
        [
            ofRange(figureColumn("Calls", "count", count)),
            ...launchColumns(),
            ...(hasCounts ? [ofRange(BOUND), ofRange(SHARE)] : []),
        ],
        "A launch counts in its innermost operator alone.",
    );
}
