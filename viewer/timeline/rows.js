// Lays the lanes out as rows, in each of which events follow one another.
import { data, deviceName } from "viewer/data.js";
import { memorySeries } from "viewer/gauges/memory.js";
import { powerSeries } from "viewer/gauges/power.js";
import { firstWhere } from "viewer/parts/numbers.js";
import { highest } from "viewer/parts/series.js";
import { allEvents, once } from "viewer/timeline/events.js";

export const ROW_HEIGHT = 26;
const HEADING_HEIGHT = 28;
const LANE_GAP = 8;
const GAUGE_HEIGHT = 34;
/** Deeper events share a lane's last row. */
const MOST_ROWS = 24;

/**
 * @typedef {object} Row
 * @property {number} top
 * @property {Uint32Array} events by their start
 * @property {Float64Array} reach for each, the latest end so far
 * @property {Float64Array} covered for each, the time covered so far
 */
/**
 * A heading, a lane of events, or a gauge.
 * @typedef {object} Band
 * @property {string} title
 * @property {number} top
 * @property {number} height
 * @property {Row[]} rows
 * @property {Lane} [lane]
 * @property {import("viewer/parts/series.js").Series & {most: number}} [gauge]
 */

/**
 * @param {import("viewer/timeline/events.js").Events} source
 * @param {Uint32Array} events
 * @param {number} top
 * @returns {Row}
 */
export function makeRow({ start, time }, events, top) {
    const reach = new Float64Array(events.length);
    const covered = new Float64Array(events.length);
    let latest = -Infinity;
    let sum = 0;
    for (let i = 0; i < events.length; i++) {
        const begin = start[events[i]];
        const end = begin + (time[events[i]] || 0);
        covered[i] = sum += Math.max(0, end - Math.max(begin, latest));
        reach[i] = latest = Math.max(latest, end);
    }
    return { top, events, reach, covered };
}

/**
 * Gives each event the first row that is free, which nests ranges.
 * @param {{first: number, end: number}} lane
 * @param {number} top
 */
function stack({ first, end }, top) {
    const { start, time } = allEvents();
    const depths = new Uint8Array(end - first);
    const freeAt = new Float64Array(MOST_ROWS).fill(-Infinity);
    const sizes = new Uint32Array(MOST_ROWS);
    for (let i = first; i < end; i++) {
        let depth = 0;
        while (freeAt[depth] > start[i] && depth + 1 < MOST_ROWS) depth++;
        freeAt[depth] = start[i] + (time[i] || 0);
        depths[i - first] = depth;
        sizes[depth]++;
    }
    const rows = [...sizes].filter(Boolean).map((size) => new Uint32Array(size));
    for (let i = end - 1; i >= first; i--) rows[depths[i - first]][--sizes[depths[i - first]]] = i;
    return rows.map((events, depth) => makeRow(allEvents(), events, top + depth * ROW_HEIGHT));
}

/** @param {Lane} lane */
function headingOf(lane) {
    const process = data.report.processes[lane.process ?? -1];
    const rank = typeof process?.rank === "number" ? `, rank ${process.rank}` : "";
    const owner = `Process ${process?.pid ?? "?"}${rank}${process?.host ? ` of ${process.host}` : ""}`;
    if (lane.type === "idle") return deviceName(lane.device);
    if (lane.type !== "stream") return process?.command ? `${owner}: ${process.command}` : owner;
    return data.report.processes.length > 1 ? `${deviceName(lane.device)} · ${owner}` : deviceName(lane.device);
}

/** @param {Lane} lane */
export function laneTitle({ type, number }) {
    const id = number ?? "?";
    return {
        stream: `Stream ${id}`,
        idle: "Idle",
        calls: `Thread ${id} · CUDA`,
        ranges: `Thread ${id} · NVTX`,
        pauses: "cuprobe's pauses",
        unplaced: "",
    }[type];
}

function gauges() {
    const { memory, power, devices, processes } = data.report;
    const gpu = (/** @type {Figure} */ device) => (devices.length > 1 ? ` · GPU ${device}` : "");
    const owner = (/** @type {Memory} */ { pid, device }) => gpu(device) + (processes.length > 1 ? ` · ${pid}` : "");
    return [
        ...memory.map((each) => ({ series: memorySeries(each), suffix: owner(each) })),
        ...power.flatMap((each) => powerSeries(each).map((series) => ({ series, suffix: gpu(each.device) }))),
    ]
        .map(({ series, suffix }) => ({ ...series, title: series.title + suffix, most: highest(series) }))
        .filter(({ most }) => most);
}

/** The GPUs' lanes, their gauges, and then the lanes of the host, which can be many. */
export const allBands = once(() => {
    /** @type {Band[]} */
    const bands = [];
    let top = 0;
    let heading = "";
    const add = (/** @type {string} */ under, /** @type {() => Omit<Band, "top">} */ make) => {
        if (heading !== under) {
            bands.push({ title: (heading = under), top, height: HEADING_HEIGHT, rows: [] });
            top += HEADING_HEIGHT;
        }
        const band = { ...make(), top };
        bands.push(band);
        top += band.height;
    };
    const addLanes = (/** @type {Lane["type"][]} */ types) => {
        for (const lane of allEvents().lanes.filter(({ type }) => types.includes(type))) {
            add(headingOf(lane), () => {
                const rows = stack(lane, top + LANE_GAP / 2);
                return { title: laneTitle(lane), height: rows.length * ROW_HEIGHT + LANE_GAP, rows, lane };
            });
        }
    };
    addLanes(["stream", "idle"]);
    for (const gauge of gauges()) {
        add("Memory and power", () => ({ title: gauge.title, height: GAUGE_HEIGHT, rows: [], gauge }));
    }
    addLanes(["pauses", "ranges", "calls"]);
    return bands;
});

/**
 * The position of the first event in a row that ends at or after a time.
 * @param {Row} row
 * @param {number} time
 */
export function firstReaching(row, time) {
    return firstWhere(0, row.events.length, (i) => row.reach[i] >= time);
}

/**
 * The event of a row that is nearest to a time, and how far off it is.
 * @param {Row} row
 * @param {number} at
 */
export function nearest(row, at) {
    const { start, time } = allEvents();
    const after = firstWhere(0, row.events.length, (i) => start[row.events[i]] > at);
    const choices = [after - 1, firstReaching(row, at), after]
        .filter((i) => i in row.events)
        .map((i) => {
            const event = row.events[i];
            return { event, distance: Math.max(0, start[event] - at, at - start[event] - (time[event] || 0)) };
        });
    return choices.reduce((best, choice) => (choice.distance < best.distance ? choice : best));
}

/**
 * Where an event that has a start lies.
 * @param {Row[]} rows
 * @param {number} event
 */
export function placeOf(rows, event) {
    const positionIn = (/** @type {Row} */ row) => firstWhere(0, row.events.length, (i) => row.events[i] >= event);
    const row = /** @type {Row} */ (rows.find((each) => each.events[positionIn(each)] === event));
    return { row, position: positionIn(row) };
}
