// The stretches in which a GPU ran nothing. Each has one or more pieces, which are events with a cause each.
import { data } from "viewer/data.js";
import { html } from "viewer/parts/dom.js";
import { firstWhere } from "viewer/parts/numbers.js";
import { Table } from "viewer/parts/table.js";
import { exactTime, time } from "viewer/parts/units.js";
import { button, card, styled } from "viewer/parts/widgets.js";
import { allEvents, kindOf, once, spanOf } from "viewer/timeline/events.js";
import { nameOf } from "viewer/timeline/kinds.js";
import { allBands } from "viewer/timeline/rows.js";

/** @typedef {Interval & {idle_ns: number, main: number}} Gap its time is without cuprobe's pauses */
/** @typedef {import("viewer/timeline/navigator.js").Navigator} Navigator */

const FIRST_ROWS = 20;

/** @param {number} piece */
function causeOf(piece) {
    return data.report.idle[/** @type {IdleKind} */ (kindOf(piece)).row];
}

/** @param {number} piece */
function lengthOf(piece) {
    return allEvents().time[piece];
}

const allPieces = once(() =>
    allEvents()
        .lanes.filter(({ type }) => type === "idle")
        .flatMap(({ first, count }) => Array.from({ length: count }, (_, i) => first + i))
        .sort((a, b) => lengthOf(b) - lengthOf(a)),
);

/**
 * The page may lack a gap's shortest pieces, so its ends are taken from the work on either side.
 * @param {number} piece
 * @param {import("viewer/timeline/rows.js").Row[]} streams of its GPU
 */
function gapAround(piece, streams) {
    const { start } = allEvents();
    const own = spanOf(piece);
    let [from, to] = [-Infinity, Infinity];
    for (const { events, reach } of streams) {
        const next = firstWhere(0, events.length, (i) => start[events[i]] > own.from);
        from = Math.max(from, reach[next - 1] ?? from);
        to = Math.min(to, start[events[next]] ?? to);
    }
    return Number.isFinite(to - from) && to > from ? { from, to } : own;
}

/**
 * @param {Interval} span
 * @param {number[]} pieces the longest first
 * @returns {Gap[]} none if it is all cuprobe's. The main piece is the longest of the cause that has most of it
 */
function gapOf(span, pieces) {
    /** @type {Map<Idle, number>} */
    const times = new Map();
    for (const piece of pieces) times.set(causeOf(piece), (times.get(causeOf(piece)) ?? 0) + lengthOf(piece));
    const paused = [...times].reduce((all, [{ cause }, ns]) => all + (cause === "cuprobe" ? ns : 0), 0);
    const [main] = pieces
        .filter((piece) => causeOf(piece).cause !== "cuprobe")
        .sort((a, b) => (times.get(causeOf(b)) ?? 0) - (times.get(causeOf(a)) ?? 0));
    return main === undefined ? [] : [{ ...span, idle_ns: span.to - span.from - paused, main }];
}

const longestGaps = once(() => {
    const streams = data.report.devices.map(({ device }) =>
        allBands().flatMap(({ lane, rows }) => (lane?.type === "stream" && lane.device === device ? rows : [])),
    );
    /** @type {Map<string, {span: Interval, pieces: number[]}>} */
    const found = new Map();
    for (const piece of allPieces()) {
        const { device } = causeOf(piece);
        const span = gapAround(piece, streams[device]);
        const key = `${device} ${span.from}`;
        if (!found.get(key)?.pieces.push(piece)) found.set(key, { span, pieces: [piece] });
    }
    return [...found.values()].flatMap(({ span, pieces }) => gapOf(span, pieces)).sort((a, b) => b.idle_ns - a.idle_ns);
});

/**
 * @param {Navigator} navigator
 * @param {Gap} gap
 */
function showGap(navigator, gap) {
    navigator.measure(gap);
    navigator.showAround(gap);
    navigator.select(gap.main);
}

/** @param {Navigator} navigator */
export function showNextGap(navigator) {
    const gaps = longestGaps();
    if (gaps.length)
        showGap(navigator, gaps[(gaps.findIndex(({ main }) => main === navigator.selected) + 1) % gaps.length]);
}

/** @param {Idle | undefined} cause */
export function longestPieceOf(cause) {
    return allPieces().find((piece) => causeOf(piece) === cause);
}

/** @param {Navigator} navigator */
export function gapsCard(navigator) {
    const gpuOf = (/** @type {Gap} */ gap) =>
        data.report.devices.length > 1 && html("small", "", ` GPU ${causeOf(gap.main).device}`);
    /** @type {import("viewer/parts/table.js").Column<Gap>[]} */
    const columns = [
        {
            title: "Main cause",
            style: "name",
            cell: (gap) => [button(nameOf(kindOf(gap.main)), () => showGap(navigator, gap), "link"), gpuOf(gap)],
        },
        { title: "Length", hint: "Without cuprobe's pauses", cell: (gap) => time(gap.idle_ns) },
        { title: "Start", cell: (gap) => exactTime(Number(gap.from.toPrecision(5))) },
    ];
    const table = new Table(columns, longestGaps(), FIRST_ROWS);
    return longestGaps().length > 0 && styled("gaps", card("The longest idle gaps", null, table.element));
}
