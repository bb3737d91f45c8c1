// What events are called, and their colours.
import { data, kernels, hasCounts } from "viewer/data.js";
import { MARKS, markOf } from "viewer/parts/verdicts.js";
import { once } from "viewer/timeline/events.js";

/** Without counts there are no bounds, so the longest kernels get a colour each. */
const RANKED_COLOURS = ["dram", "compute", "l1", "l2", "unknown"];

/**
 * @param {string | null} kind
 * @param {boolean} pageable
 */
export function transferName(kind, pageable) {
    const words = (kind ?? "other").replaceAll("_", " ");
    return `${kind === "memset" ? words : `copy, ${words}`}${pageable ? " (pageable)" : ""}`;
}

/** @param {Idle} cause */
export function idleName({ title, label, is_before }) {
    return label ? `${title} ${is_before ? "before" : "at"} ${label}` : title;
}

/** @param {Kind} kind */
export function nameOf(kind) {
    if (kind.type === "launch") return kernels[kind.kernel].short_name;
    if (kind.type === "transfer") return transferName(kind.name, Boolean(kind.detail));
    if (kind.type === "idle") return idleName(data.report.idle[kind.row]);
    return kind.name ?? "(no name)";
}

/** @param {Kernel} kernel */
export function kernelColour(kernel) {
    return hasCounts ? markOf(kernel) : (RANKED_COLOURS[kernel.position] ?? "none");
}

/**
 * A custom property of the style sheet. The text on it has "on-" before the name.
 * @param {Kind} kind
 */
export function colourOf(kind) {
    if (kind.type === "launch") return kernelColour(kernels[kind.kernel]);
    if (kind.type === "idle" && data.report.idle[kind.row].cause === "cuprobe") return "clear";
    return kind.type === "call" && kind.name?.includes("Synchronize") ? "wait" : kind.type;
}

/** For each of the timeline's kinds. */
export const kindColours = once(() => data.timeline.kinds.map(colourOf));

/** @returns {[colour: string, meaning: string][]} for those that some kernel has */
export function kernelColours() {
    const used = new Set(kernels.map(kernelColour));
    if (hasCounts) return MARKS.filter(({ id }) => used.has(id)).map(({ id, meaning }) => [id, meaning]);
    return [...used].map((colour, i) => [colour, colour === "none" ? "other kernels" : kernels[i].label]);
}
