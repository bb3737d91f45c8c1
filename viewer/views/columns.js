// The table columns that several views share.
import { count, time } from "viewer/parts/units.js";
import { estimated, total } from "viewer/parts/totals.js";
import { limiterChip, kernelCell, shareCell } from "viewer/parts/verdicts.js";

/**
 * @template Row
 * @typedef {import("viewer/parts/table.js").Column<Row>} Column
 */

/**
 * @template {string} Field
 * @param {string} title
 * @param {Field} field
 * @param {(figure: Figure) => string} format
 * @param {{style?: string, hint?: string}} more
 * @returns {Column<Record<Field, Figure>>}
 */
export function figureColumn(title, field, format, more = {}) {
    return { title, cell: (row) => format(row[field]), key: (row) => row[field], ...more };
}

/**
 * For a figure that comes from counts, and so may be an estimate.
 * @param {string} title
 * @param {"intensity" | "flops_per_second" | "best_saving_ns"} field
 * @param {(figure: Figure) => string} format
 * @returns {Column<Kernel>}
 */
export function countedColumn(title, field, format) {
    return { title, cell: (row) => estimated(row, format(row[field])), key: (row) => row[field] };
}

/** @type {Column<Kernel>} */
export const KERNEL = { title: "Kernel", style: "name", cell: kernelCell, key: (kernel) => kernel.short_name };
export const LAUNCHES = figureColumn("Launches", "launches", count);
export const TIME = figureColumn("Time", "time_ns", time);
export const MEDIAN = figureColumn("Median", "median_ns", time);
export const SAVING = {
    ...countedColumn("Could save", "best_saving_ns", time),
    hint: "By reaching its nearest roof, or by its advice if that has more at stake",
};

/** @type {Column<Work>} */
export const FLOPS = {
    title: "FLOPs",
    cell: (work) => total(work, "flops"),
    key: (work) => work.flops,
};
/** @type {Column<Work>} */
export const INT_OPS = {
    title: "Int ops",
    cell: (work) => total(work, "int_ops"),
    key: (work) => work.int_ops,
};
/** @type {Column<Work>} */
export const BYTES = {
    title: "Bytes",
    hint: "Unique bytes: the distinct sectors read, plus those written",
    cell: (work) => total(work, "unique_bytes", "B"),
    key: (work) => work.unique_bytes,
};
/** @type {Column<Verdict>} */
export const BOUND = {
    title: "Bound",
    style: "text",
    hint: "The roof that it is nearest to, if it reaches half of that",
    cell: limiterChip,
    key: (verdict) => verdict.roof && `${verdict.bound} ${verdict.roof}`,
};
/** @type {Column<Verdict>} */
export const LIMITER = {
    title: "Limiter",
    style: "text",
    hint: "The one thing to attack first. Where that is unknown, the nearest roof",
    cell: limiterChip,
    key: (verdict) => verdict.limiter_title,
};
/** @type {Column<Verdict>} */
export const SHARE = {
    title: "Of roof",
    hint: "Its share of the nearest roof",
    cell: shareCell,
    key: (verdict) => verdict.share,
};
