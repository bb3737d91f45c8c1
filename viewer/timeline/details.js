// Describes one event, for the tooltip and for the panel under the timeline.
import { data, kernels } from "viewer/data.js";
import { html } from "viewer/parts/dom.js";
import { UNKNOWN, amount, dimensions, exactTime, plural, time } from "viewer/parts/units.js";
import { total } from "viewer/parts/totals.js";
import { COUNTS_SOURCES, TIME_SOURCES, kernelLink } from "viewer/parts/verdicts.js";
import { button, factRow, facts } from "viewer/parts/widgets.js";
import { allEvents, kindOf, laneOf, spanOf } from "viewer/timeline/events.js";
import { nameOf } from "viewer/timeline/kinds.js";
import { clockOf, clockWithoutPauses, pausedIn } from "viewer/timeline/pauses.js";
import { laneTitle } from "viewer/timeline/rows.js";

/** @typedef {Parameters<typeof facts>[0]} Pairs */

/**
 * @param {LaunchKind} kind
 * @returns {Pairs}
 */
function launchFacts(kind) {
    const counted = kind.counts_source !== "none";
    return [
        ["Grid", dimensions([kind.grid_x, kind.grid_y, kind.grid_z])],
        ["Block", dimensions([kind.block_x, kind.block_y, kind.block_z])],
        ["FLOPs", counted && total(kind, "flops")],
        ["Int ops", counted && Boolean(kind.int_ops) && total(kind, "int_ops")],
        ["Unique bytes", counted && total(kind, "unique_bytes", "B")],
        ["Timed", TIME_SOURCES[kind.time_source]?.name ?? kind.time_source],
        [
            "Counts",
            kind.reason
                ? `none: ${kind.reason}`
                : counted && (COUNTS_SOURCES[kind.counts_source]?.name ?? kind.counts_source),
        ],
        ["Line", kind.site],
        ["Part of", kind.in_graph && "a CUDA graph"],
    ];
}

/**
 * @param {Idle} cause
 * @returns {Pairs}
 */
function idleFacts({ source, idle_ns, count }) {
    return [
        ["All of this cause", `${time(idle_ns)} in ${plural(count, "gap")}`],
        ["Line", source && html("code", "", source)],
    ];
}

/**
 * The tables leave cuprobe's pauses out of a range's time, so that figure comes first here too.
 * @param {number} ns
 * @param {number} paused
 * @returns {Pairs}
 */
function timeFacts(ns, paused) {
    return [
        ["Time", time(Number.isNaN(ns) ? null : ns - paused)],
        ["With cuprobe's pauses", paused > 0 && time(ns)],
    ];
}

/**
 * @param {number} event
 * @returns {Pairs}
 */
function eventFacts(event) {
    const kind = kindOf(event);
    const ns = allEvents().time[event];
    const { from } = spanOf(event);
    const isOnHost = kind.type === "range" || kind.type === "call";
    const paused = isOnHost ? pausedIn(clockOf(laneOf(event)), spanOf(event)) : 0;
    const isMark = kind.type === "range" && kind.is_mark;
    /** @type {Pairs} */
    const common = [
        ...(isMark ? /** @type {Pairs} */ ([["Time", "a mark"]]) : timeFacts(ns, paused)),
        ["Start", Number.isNaN(from) ? UNKNOWN : exactTime(from)],
    ];
    if (kind.type === "launch") return [...common, ...launchFacts(kind)];
    if (kind.type === "idle") return [...common, ...idleFacts(data.report.idle[kind.row])];
    if (kind.type !== "transfer") return [...common, ["Domain", kind.detail], ["Line", kind.site]];
    return [
        ...common,
        ["Bytes", amount(kind.bytes, "B")],
        ["Rate", amount(kind.bytes && ns ? (1e9 * kind.bytes) / ns : null, "B/s")],
        ["Line", kind.site],
    ];
}

/** @param {number} event */
export function eventSummary(event) {
    return [html("strong", "", nameOf(kindOf(event))), facts(eventFacts(event))];
}

/**
 * @param {number} event
 * @param {number[]} linked
 * @param {(event: number) => void} select
 * @returns {Pairs}
 */
function linkFacts(event, linked, select) {
    if (!linked.length) return [];
    const isCall = kindOf(event).type === "call";
    const [call, work] = isCall ? [event, linked[0]] : [linked[0], event];
    const others = linked.length > 1 && ` and ${plural(linked.length - 1, "other")}`;
    return [
        [
            isCall ? "Launched" : "Launched by",
            [button(nameOf(kindOf(linked[0])), () => select(linked[0]), "link"), others],
        ],
        ["Call to start", time(spanOf(work).from - spanOf(call).from)],
    ];
}

/**
 * @param {number} event
 * @param {number[]} linked
 * @param {(event: number) => void} select
 */
export function eventPanel(event, linked, select) {
    const kind = kindOf(event);
    /** @type {Pairs} */
    const pairs = [...eventFacts(event), ["On", laneTitle(laneOf(event))], ...linkFacts(event, linked, select)];
    return [html("h2", "", kind.type === "launch" ? kernelLink(kernels[kind.kernel]) : nameOf(kind)), factRow(pairs)];
}

/** @param {Interval} span */
export function measurePanel(span) {
    const ns = span.to - span.from;
    const paused = pausedIn(
        clockWithoutPauses(() => true),
        span,
    );
    return [
        html("h2", "", `${time(ns)} measured`),
        factRow([
            ["From", exactTime(span.from)],
            ["To", exactTime(span.to)],
            ["Without cuprobe's pauses", paused > 0 && time(ns - paused)],
        ]),
    ];
}
