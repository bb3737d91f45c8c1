// The arithmetic of axes and look-ups.

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export function clamp(value, low, high) {
    return Math.min(Math.max(value, low), high);
}

/**
 * The greatest of the known values, or 0.
 * @param {Figure[]} values
 */
export function greatest(values) {
    let most = 0;
    for (const value of values) most = Math.max(most, value ?? 0);
    return most;
}

/**
 * Of the known values; unknown if none is.
 * @param {Figure[]} values
 */
export function sum(values) {
    const known = values.flatMap((value) => value ?? []);
    return known.length ? known.reduce((a, b) => a + b) : null;
}

/**
 * The first position from `low` at which `holds` is true, given that it stays true; else `high`.
 * @param {number} low
 * @param {number} high
 * @param {(position: number) => boolean} holds
 */
export function firstWhere(low, high, holds) {
    while (low < high) {
        const middle = (low + high) >>> 1;
        if (holds(middle)) high = middle;
        else low = middle + 1;
    }
    return low;
}

/**
 * The same, and quicker in a long list when that position is near `low`.
 * @type {typeof firstWhere}
 */
export function firstSoonWhere(low, high, holds) {
    let reach = 1;
    while (low + reach < high && !holds(low + reach)) reach *= 4;
    return firstWhere(low, Math.min(low + reach, high), holds);
}

/**
 * The least of 1, 2, 5, 10, 20... that reaches `least`.
 * @param {number} least
 */
export function roundStep(least) {
    const decade = 10 ** Math.floor(Math.log10(Math.max(least, 1)));
    return decade * ([1, 2, 5].find((factor) => factor * decade >= least) ?? 10);
}

/**
 * The multiples of `step` within an interval.
 * @param {Interval} interval
 * @param {number} step
 */
export function multiples({ from, to }, step) {
    const first = Math.ceil(from / step);
    return Array.from({ length: Math.floor(to / step) - first + 1 }, (_, i) => (first + i) * step);
}

/**
 * Scales an interval about the point that lies `anchor` of the way along it.
 * @param {Interval} interval
 * @param {number} factor
 * @param {number} anchor
 * @returns {Interval}
 */
export function scaled({ from, to }, factor, anchor = 0.5) {
    const pivot = from + anchor * (to - from);
    return { from: pivot - (pivot - from) * factor, to: pivot + (to - pivot) * factor };
}

/**
 * Moves an interval by a fraction of its length.
 * @param {Interval} interval
 * @param {number} fraction
 * @returns {Interval}
 */
export function shifted({ from, to }, fraction) {
    return { from: from + (to - from) * fraction, to: to + (to - from) * fraction };
}

/**
 * How far along an interval a value lies.
 * @param {Interval} interval
 * @param {number} value
 */
export function along({ from, to }, value) {
    return (value - from) / (to - from);
}

/**
 * Powers of ten, with more between them or fewer of them as the room allows.
 * @param {Interval} axis of logarithms
 * @param {number} pixels
 * @param {number} spacing the least between two, in pixels
 */
export function logTicks(axis, pixels, spacing) {
    const room = pixels / (axis.to - axis.from) / spacing;
    const factors = room > 20 ? [1, 1.5, 2, 3, 4, 5, 6, 8] : room > 5 ? [1, 2, 5] : [1];
    return multiples({ from: axis.from - 1, to: axis.to }, Math.ceil(1 / room))
        .flatMap((power) => factors.map((factor) => factor * 10 ** power))
        .filter((value) => Math.log10(value) >= axis.from && Math.log10(value) <= axis.to);
}
