// Figures, marked where they are estimates or lower bounds.
import { UNKNOWN, amount } from "viewer/parts/units.js";

/**
 * @typedef {object} Total
 * @property {string | null} [partial]
 * @property {boolean} [partly_counted]
 * @property {number} [varying_launches]
 * @property {string} [counts_source] of one launch
 */

/**
 * @param {Total} work
 * @param {string} field
 */
export function isLowerBound(work, field) {
    return Boolean(work.partly_counted || work.partial?.split(" ").includes(field));
}

/**
 * @param {Total} work
 * @param {string} text of a figure that comes from its counts
 */
export function estimated(work, text) {
    return (work.varying_launches || work.counts_source === "varying") && text !== UNKNOWN ? `≈ ${text}` : text;
}

/**
 * Rounded down to the three digits that are shown.
 * @param {number} value
 * @param {string} unit
 */
function atLeast(value, unit) {
    const step = 10 ** Math.max(0, Math.floor(Math.log10(value)) - 2);
    return `≥ ${amount(Math.floor(value / step) * step, unit)}`;
}

/** @param {Figure} fraction */
export function percentAtLeast(fraction) {
    const tenths = Math.floor((fraction ?? 0) * 1000 + 1e-9);
    return tenths >= 1 ? `≥ ${tenths < 10 ? tenths / 10 : Math.floor(tenths / 10)}%` : UNKNOWN;
}

/**
 * @template {string} Field
 * @param {Total & {[name in Field]?: Figure}} work
 * @param {Field} field
 * @param {string} unit
 */
export function total(work, field, unit = "") {
    const value = work[field];
    if (value === null || value === undefined) return UNKNOWN;
    return estimated(work, isLowerBound(work, field) ? atLeast(value, unit) : amount(value, unit));
}
