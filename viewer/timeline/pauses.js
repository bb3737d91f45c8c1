// cuprobe's own pauses, which must never be taken for the program's time.
import { firstWhere } from "viewer/parts/numbers.js";
import { activityEvents } from "viewer/timeline/events.js";
import { makeRow } from "viewer/timeline/rows.js";

/** @typedef {(time: number) => number} Clock */

const STRIPE_PIXELS = 7;

/** @type {Map<string, Clock>} by the processes that they are of */
const clocks = new Map();

/**
 * @param {Figure[]} processes
 * @returns {Clock}
 */
function makeClock(processes) {
    const { lanes, start } = activityEvents();
    const pauses = lanes
        .filter(({ type, process }) => type === "pauses" && processes.includes(process))
        .flatMap(({ first, count }) => Array.from({ length: count }, (_, i) => first + i))
        .sort((a, b) => start[a] - start[b]);
    const { events, reach, covered } = makeRow(activityEvents(), Uint32Array.from(pauses), 0);
    return (time) => {
        const last = firstWhere(0, events.length, (i) => start[events[i]] > time) - 1;
        return last < 0 ? time : Math.max(time, reach[last]) - covered[last];
    };
}

/**
 * A clock that stands still while cuprobe pauses a process of some lanes.
 * @param {(lane: Lane) => boolean} wanted
 */
export function clockWithoutPauses(wanted) {
    const { lanes } = activityEvents();
    const processes = [...new Set(lanes.filter(wanted).map(({ process }) => process))];
    const clock = clocks.get(String(processes)) ?? makeClock(processes);
    clocks.set(String(processes), clock);
    return clock;
}

/**
 * That of the lane's process, or of all that use its GPU.
 * @param {Lane} lane
 */
export function clockOf({ process, device }) {
    return clockWithoutPauses((other) => (process === null ? other.device === device : other.process === process));
}

/**
 * @param {Clock} clock
 * @param {Interval} span
 */
export function pausedIn(clock, { from, to }) {
    return Math.round(to - from - (clock(to) - clock(from))) || 0;
}

/**
 * Hatches a box where the clock stood still. A column of pixels that was paused in part is fainter.
 * @param {import("viewer/parts/canvas.js").Sheet} sheet
 * @param {Clock} clock
 * @param {Interval} window the times at the box's sides
 * @param {Box} box
 */
export function paintPauses({ pen, colour }, clock, window, { left, top, right, bottom }) {
    if (!pausedIn(clock, window)) return;
    const step = (window.to - window.from) / (right - left);
    const tile = document.createElement("canvas");
    tile.width = tile.height = STRIPE_PIXELS;
    const tilePen = /** @type {CanvasRenderingContext2D} */ (tile.getContext("2d"));
    tilePen.fillStyle = colour("pause");
    for (let y = 0; y < STRIPE_PIXELS; y++) {
        for (const x of [STRIPE_PIXELS - y, -y]) tilePen.fillRect(x, y, 2, 1);
    }
    pen.fillStyle = pen.createPattern(tile, "repeat") ?? "";
    const pausedAt = (/** @type {number} */ x) => {
        const from = window.from + (x - left) * step;
        return Math.round(4 * (1 - (clock(from + step) - clock(from)) / step)) / 4;
    };
    for (let x = left, end = x; x < right; x = end) {
        const share = (pen.globalAlpha = pausedAt(x));
        while (++end < right && pausedAt(end) === share);
        if (share > 0) pen.fillRect(x, top, end - x, bottom - top);
    }
    pen.globalAlpha = 1;
}
