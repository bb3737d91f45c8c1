// The report's events, lane after lane, and within a lane by their start. Each part is unpacked when first needed.
import { data } from "viewer/data.js";
import { unpackColumns, unpackCorrelations } from "viewer/timeline/unpack.js";

/** @typedef {Lane & {first: number, end: number}} PlacedLane */
/**
 * Unknown numbers are NaN.
 * @typedef {object} Events
 * @property {Uint32Array} kind a position in the timeline's kinds
 * @property {Float64Array} start
 * @property {Float64Array} time
 * @property {PlacedLane[]} lanes
 */

/**
 * @template T
 * @param {() => T} make
 * @returns {() => T}
 */
export function once(make) {
    /** @type {T | undefined} */
    let made;
    return () => made ?? (made = make());
}

/** Only the lanes of streams and pauses are sure to be filled. */
export const activityEvents = once(() => {
    let total = 0;
    const lanes = data.timeline.lanes.map((lane) => ({ ...lane, first: total, end: (total += lane.count) }));
    /** @type {Events} */
    const events = {
        kind: new Uint32Array(total),
        start: new Float64Array(total),
        time: new Float64Array(total),
        lanes,
    };
    unpackColumns("activity", events);
    return events;
});

export const allEvents = once(() => {
    const events = activityEvents();
    unpackColumns("rest", events);
    for (const { type, first, end } of events.lanes) if (type === "unplaced") events.start.fill(NaN, first, end);
    return events;
});

export const correlations = once(() => unpackCorrelations(allEvents().kind));

/** The span of the program's own events that have a start. */
export const extent = once(() => {
    const { start, time, lanes } = allEvents();
    let from = Infinity;
    let to = -Infinity;
    for (const { first, end } of lanes.filter(({ type }) => ["stream", "calls", "ranges"].includes(type))) {
        from = Math.min(from, start[first]);
        for (let i = first; i < end; i++) to = Math.max(to, start[i] + (time[i] || 1));
    }
    return { from, to };
});

/** @param {number} event */
export function kindOf(event) {
    return data.timeline.kinds[allEvents().kind[event]];
}

/** @param {number} event */
export function laneOf(event) {
    return /** @type {PlacedLane} */ (allEvents().lanes.find((lane) => event < lane.end));
}

/**
 * @param {number} event
 * @returns {Interval}
 */
export function spanOf(event) {
    const { start, time } = allEvents();
    return { from: start[event], to: start[event] + (time[event] || 0) };
}

/**
 * The events whose kind passes a test.
 * @param {(kind: Kind) => boolean} wanted
 */
export function eventsOf(wanted) {
    const { kind } = allEvents();
    const passes = data.timeline.kinds.map(wanted);
    const found = [];
    for (let i = 0; i < kind.length; i++) {
        if (passes[kind[i]]) found.push(i);
    }
    return found;
}

/**
 * For a call, what it put on the GPU, which is many kernels for a graph. For one of those, the call.
 * @param {number} event
 */
export function linkedTo(event) {
    const { lanes } = allEvents();
    const correlation = correlations();
    const own = laneOf(event);
    const found = [];
    const sought = own.type === "calls" ? "stream" : "calls";
    for (const lane of lanes.filter(({ type, process }) => type === sought && process === own.process)) {
        for (let i = lane.first; i < lane.end; i++) {
            if (correlation[i] === correlation[event]) found.push(i);
        }
    }
    return found;
}
