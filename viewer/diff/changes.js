// How a change is shown.
import { html } from "viewer/parts/dom.js";
import { greatest } from "viewer/parts/numbers.js";
import { UNKNOWN, ratio, time } from "viewer/parts/units.js";
import { bar } from "viewer/parts/widgets.js";

/** @param {Figure} change */
export function signedPercent(change) {
    if (change === null || change === undefined) return UNKNOWN;
    if (change >= 9) return `${ratio(1 + change)}×`;
    return Math.abs(change) < 0.0005 ? "0%" : `${change > 0 ? "+" : "−"}${Math.abs(100 * change).toFixed(1)}%`;
}

/** @param {number} ns */
export function signedTime(ns) {
    return ns ? `${ns > 0 ? "+" : "−"}${time(Math.abs(ns))}` : "0";
}

/**
 * @template Row
 * @param {Row[]} rows
 * @param {(row: Row) => number} gainedNs
 * @returns {import("viewer/parts/table.js").Column<Row>}
 */
export function wonAndLost(rows, gainedNs) {
    const most = greatest(rows.map((row) => Math.abs(gainedNs(row))));
    return {
        title: "Time won and lost",
        style: "text picture",
        key: gainedNs,
        cell: (row) =>
            html("span", "diverging", bar([-gainedNs(row) / most, "dram"]), bar([gainedNs(row) / most, "compute"])),
    };
}
