// Numbers for people, as the terminal shows them: three significant digits, and a dash for the unknown.

export const UNKNOWN = "–";

/** @param {number} value */
function threeDigits(value) {
    return value.toFixed(Math.abs(value) < 9.995 ? 2 : Math.abs(value) < 99.95 ? 1 : 0);
}

/**
 * @param {Figure} value
 * @param {string[]} prefixes
 * @param {string} unit
 */
function withPrefix(value, prefixes, unit) {
    if (value === null || value === undefined) return UNKNOWN;
    let step = 0;
    for (; Math.abs(value) >= 999.5 && step + 1 < prefixes.length; step++) value /= 1000;
    return `${step ? threeDigits(value) : value.toFixed(0)} ${prefixes[step]}${unit}`.trim();
}

/** @param {Figure} ns */
export function time(ns) {
    return withPrefix(ns, ["n", "µ", "m", ""], "s");
}

/**
 * @param {Figure} value
 * @param {string} unit
 */
export function amount(value, unit = "") {
    return withPrefix(value, ["", "k", "M", "G", "T", "P", "E", "Z"], unit);
}

/**
 * A sentence of the report, with its times written as elsewhere on the page.
 * @param {string} text
 */
export function prose(text) {
    return text.replace(/(\d) us\b/g, "$1\u00a0µs");
}

/** @param {Figure} value */
export function ratio(value) {
    if (!value || value >= 9999.5) return amount(value);
    return value < 0.005 ? "<0.01" : threeDigits(value);
}

/** @param {Figure} fraction */
export function percent(fraction) {
    if (fraction === null || fraction === undefined || !Number.isFinite(fraction)) return UNKNOWN;
    if (fraction > 0 && fraction < 0.005) return "<1%";
    // Rounding must not carry a share over a line that means something: a half, or the whole.
    const rounded = Math.round(fraction * 100);
    return `${(rounded === 50 || rounded === 100) && fraction * 100 < rounded ? rounded - 1 : rounded}%`;
}

/** @param {Figure} value */
export function count(value) {
    return value?.toLocaleString("en-US") ?? UNKNOWN;
}

/**
 * @param {number} value
 * @param {string} one
 * @param {string} many
 */
export function plural(value, one, many = `${one}s`) {
    return `${count(value)} ${value === 1 ? one : many}`;
}

/** @param {number} launches */
export function launchCount(launches) {
    return plural(launches, "launch", "launches");
}

/**
 * A time with every digit that it has down to the nanosecond: 13.8518 s.
 * @param {number} ns
 */
export function exactTime(ns) {
    const step = Math.min(3, Math.floor(Math.log10(Math.max(Math.abs(ns), 1)) / 3));
    return ns ? `${Number((ns / 1000 ** step).toFixed(3 * step))} ${["ns", "µs", "ms", "s"][step]}` : "0";
}

/**
 * Drops the zeros that an axis's round numbers would end in.
 * @param {string} text
 */
export function trimmed(text) {
    return text.replace(/\.0+(?!\d)|(\.\d*[1-9])0+(?!\d)/, "$1");
}

/**
 * A grid or a block, without the dimensions of 1 at its end.
 * @param {Figure[]} sizes
 */
export function dimensions(sizes) {
    while (sizes.length > 1 && (sizes[sizes.length - 1] ?? 1) === 1) sizes = sizes.slice(0, -1);
    return sizes.map((size) => size ?? UNKNOWN).join(" × ");
}

/** @param {number} offset of an instruction */
export function offsetText(offset) {
    return `0x${offset.toString(16).padStart(4, "0")}`;
}
