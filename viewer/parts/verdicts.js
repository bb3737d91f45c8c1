// How verdicts and the origins of figures are put. The verdicts themselves come with the report.
import { data, roofs } from "viewer/data.js";
import { html, svg } from "viewer/parts/dom.js";
import { estimated, percentAtLeast } from "viewer/parts/totals.js";
import { UNKNOWN, amount, percent } from "viewer/parts/units.js";
import { bar } from "viewer/parts/widgets.js";

const LONGEST_IN_TABLE = 41;

const CIRCLE = "M1 0A1 1 0 0 0-1 0A1 1 0 0 0 1 0";

/** Each has a colour of its id, and a shape of the unit circle's area, so that colour is never the only sign. */
export const MARKS = [
    { id: "compute", meaning: "compute-bound", shape: "M0-1.25L1.25 0L0 1.25L-1.25 0Z" },
    { id: "dram", meaning: "DRAM-bound", shape: CIRCLE },
    { id: "l2", meaning: "L2-bound", shape: "M0-1.45L1.35 .88H-1.35Z" },
    { id: "l1", meaning: "L1 or shared memory", shape: "M-.89-.89H.89V.89H-.89Z" },
    { id: "waste", meaning: "wasted work", shape: "M-.4-1.2H.4V-.4H1.2V.4H.4V1.2H-.4V.4H-1.2V-.4H-.4Z" },
    { id: "waiting", meaning: "waiting, or too small", shape: "M0-1.15L1.09-.36L.68 .93H-.68L-1.09-.36Z" },
    { id: "none", meaning: "under half of every roof", shape: CIRCLE },
    { id: "unknown", meaning: "bound unknown", shape: "M0 1.45L1.35-.88H-1.35Z" },
];

/** @type {Record<string, {mark: string, meaning: string}>} */
export const CAUTIONS = {
    l2_served: { mark: "^", meaning: "Above the DRAM roof, so L2 probably served the data." },
    suspect: { mark: "!", meaning: "Above what this GPU was measured to do, so the figure is suspect." },
};

/** @typedef {Record<string, {name: string, meaning: string, colour: string}>} Sources */

/** @type {Sources} */
export const TIME_SOURCES = {
    undisturbed: {
        name: "undisturbed",
        colour: "accent",
        meaning: "The program's own kernel, with nothing of cuprobe's before it",
    },
    after_replay: {
        name: "after a replay",
        colour: "compute",
        meaning: "The program's own kernel, but with cold caches and an idle GPU",
    },
    borrowed: {
        name: "borrowed",
        colour: "l2",
        meaning: "The counting copy ran in its place, so the time is a like launch's",
    },
    none: { name: "not timed", colour: "none", meaning: "No time was captured" },
};

/** @type {Sources} */
export const COUNTS_SOURCES = {
    counted: { name: "counted", colour: "accent", meaning: "A rewritten copy of this very launch counted its work" },
    inherited: {
        name: "inherited",
        colour: "l1",
        meaning: "From a counted launch with the same code, shape and arguments",
    },
    varying: {
        name: "varying",
        colour: "compute",
        meaning: "An estimate from a like launch: the data that it loads may steer its work",
    },
    hardware: { name: "hardware", colour: "l2", meaning: "From the GPU's own counters" },
    none: { name: "not counted", colour: "none", meaning: "Left out of FLOPs, bytes and rates" },
};

/** @type {Record<string, string[]>} the limiters of each mark; the others are those of arithmetic */
const FAMILIES = {
    dram: ["dram"],
    l2: ["l2"],
    l1: ["l1", "shared"],
    waste: ["uncoalesced", "bank_conflicts", "divergence", "spills"],
    waiting: ["memory_latency", "dependency", "barrier", "atomics", "tail", "small_grid", "launch_rate"],
};

/** @param {string} limiter or a unit */
export function familyOf(limiter) {
    return Object.keys(FAMILIES).find((mark) => FAMILIES[mark].includes(limiter)) ?? "compute";
}

/** @param {Verdict} verdict */
export function markOf({ limiter, bound }) {
    return limiter ? familyOf(limiter) : (bound ?? "unknown");
}

/** @param {string} bound */
export function shapeOf(bound) {
    return MARKS.find(({ id }) => id === bound)?.shape ?? CIRCLE;
}

/** @param {string} bound */
export function glyph(bound) {
    return svg(
        "svg",
        { class: "glyph", viewBox: "-1.5 -1.5 3 3", "aria-hidden": "true" },
        svg("path", { class: `mark ${bound}`, d: shapeOf(bound) }),
    );
}

/** @param {string} roof */
export function roofName(roof) {
    return roofs[roof].name;
}

/**
 * @param {Device} device
 * @param {string} roof
 */
export function roofValue(device, roof) {
    return amount(device.roofs[roof], roofs[roof].unit);
}

/**
 * Its limiter, or else its bound.
 * @param {Verdict} verdict
 */
export function limiterChip(verdict) {
    const { bound, roof, limiter_title: title } = verdict;
    if (title) return html("span", "key", glyph(markOf(verdict)), title);
    if (!roof) return bound ?? UNKNOWN;
    const isBound = bound && bound !== "none";
    const hint = MARKS.find(({ id }) => id === markOf(verdict))?.meaning;
    return html(
        "span",
        { class: "key", title: isBound ? hint : `${hint}; the nearest is ${roofName(roof)}` },
        glyph(markOf(verdict)),
        isBound ? roofName(roof) : [bound ?? "?", html("small", "", `(${roofName(roof)})`)],
    );
}

/**
 * With an unknown bound, a roof whose share is unknown may be nearer.
 * @param {Verdict} verdict
 */
export function shareText(verdict) {
    return estimated(verdict, verdict.bound ? percent(verdict.share) : percentAtLeast(verdict.share));
}

/** @param {Verdict} verdict */
export function shareCell(verdict) {
    const caution = CAUTIONS[verdict.caution ?? ""];
    return html(
        "span",
        { class: "with-bar", title: caution?.meaning ?? (verdict.roof && `Of the ${roofName(verdict.roof)} roof`) },
        shareText(verdict) + (caution?.mark ?? ""),
        bar([verdict.share, markOf(verdict)]),
    );
}

/**
 * @param {Kernel} kernel
 * @param {string} text
 */
export function kernelLink(kernel, text = kernel.short_name) {
    const gpu = data.report.devices.length > 1 && html("small", "", ` GPU ${kernel.device ?? "?"}`);
    return html("a", { href: `#kernel/${kernel.position}`, title: kernel.name.slice(0, 600) }, text, gpu);
}

/**
 * A table cuts off the end of a long name, which is often what tells it from its neighbours. The label keeps that.
 * @param {Kernel} kernel
 */
export function kernelCell(kernel) {
    return kernelLink(kernel, kernel.short_name.length > LONGEST_IN_TABLE ? kernel.label : kernel.short_name);
}
