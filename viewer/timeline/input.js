// What the pointer and the keys do in the timeline.
import { followGestures } from "viewer/parts/gestures.js";
import { clamp } from "viewer/parts/numbers.js";
import { showReading } from "viewer/parts/series.js";
import { hideTooltip, showTooltip } from "viewer/parts/tooltip.js";
import { eventSummary } from "viewer/timeline/details.js";
import { spanOf } from "viewer/timeline/events.js";
import { showNextGap } from "viewer/timeline/gaps.js";
import { RULER_HEIGHT, gutterOf } from "viewer/timeline/paint.js";
import { ROW_HEIGHT, nearest } from "viewer/timeline/rows.js";

/** @typedef {import("viewer/timeline/navigator.js").Navigator} Navigator */

const PICK_PIXELS = 4;

/**
 * @param {HTMLCanvasElement} canvas
 * @param {HTMLElement} scroller
 * @param {Navigator} navigator
 * @param {() => boolean} alwaysMeasures
 */
export function followLanes(canvas, scroller, navigator, alwaysMeasures) {
    const width = () => canvas.clientWidth - gutterOf(canvas.clientWidth);
    const fractionAt = (/** @type {Point} */ at) => (at.x - gutterOf(canvas.clientWidth)) / width();
    const length = () => navigator.window.to - navigator.window.from;
    const timeAt = (/** @type {Point} */ at) => navigator.window.from + length() * clamp(fractionAt(at), 0, 1);
    const isNear = (/** @type {number} */ ns) => Math.abs(ns) <= (PICK_PIXELS * length()) / width();
    const eventAt = (/** @type {Point} */ at) => {
        const y = at.y - RULER_HEIGHT + navigator.scroll;
        const row = navigator.rows.find(({ top }) => y >= top && y < top + ROW_HEIGHT);
        if (!row || at.y < RULER_HEIGHT || fractionAt(at) < 0) return null;
        const { event, distance } = nearest(row, timeAt(at));
        return isNear(distance) ? event : null;
    };
    const gaugeAt = (/** @type {Point} */ at) =>
        navigator.bands.find(({ top, height }) => at.y - RULER_HEIGHT + navigator.scroll < top + height)?.gauge;
    /** A measure snaps to the start or the end of an event under the pointer. */
    const edgeAt = (/** @type {Point} */ at) => {
        const event = eventAt(at);
        const ns = timeAt(at);
        const edges = event === null ? [] : Object.values(spanOf(event));
        return edges.sort((a, b) => Math.abs(a - ns) - Math.abs(b - ns)).find((edge) => isNear(edge - ns)) ?? ns;
    };
    followGestures(canvas, {
        hover(at) {
            const event = at && eventAt(at);
            const gauge = at && gaugeAt(at);
            canvas.classList.toggle("pointing", event !== null);
            canvas.classList.toggle("measuring", alwaysMeasures() || (at?.y ?? Infinity) < RULER_HEIGHT);
            if (at && event !== null) showTooltip(canvas, at, ...eventSummary(event));
            else if (at && gauge) showReading(canvas, at, gauge, timeAt(at));
            else hideTooltip();
        },
        click(at) {
            navigator.measure(null);
            navigator.select(eventAt(at));
        },
        sweep(origin, at, shift) {
            if (!shift && origin.y >= RULER_HEIGHT && !alwaysMeasures()) return false;
            const [from, to] = [edgeAt(origin), edgeAt(at)].sort((a, b) => a - b);
            navigator.measure({ from, to });
            return true;
        },
        pan(by) {
            scroller.scrollTop -= by.y;
            navigator.pan(-by.x / width());
        },
        zoom: (factor, at) => navigator.zoom(factor, clamp(fractionAt(at), 0, 1)),
        wheelScrolls: () => scroller.scrollHeight > scroller.clientHeight,
    });
    canvas.addEventListener("dblclick", () => navigator.frame());
}

/**
 * @param {Navigator} navigator
 * @returns {Keys}
 */
export function timelineKeys(navigator) {
    const zoomIn = () => navigator.zoom(2 / 3);
    const zoomOut = () => navigator.zoom(3 / 2);
    return {
        w: zoomIn,
        "+": zoomIn,
        "=": zoomIn,
        s: zoomOut,
        "-": zoomOut,
        a: () => navigator.pan(-0.2),
        d: () => navigator.pan(0.2),
        f: () => navigator.frame(),
        0: () => navigator.show(navigator.whole),
        g: () => showNextGap(navigator),
        l: () => navigator.select(navigator.linked[0] ?? navigator.selected),
        m: () => navigator.measureSelected(),
        n: () => navigator.nextMatch(),
        ArrowLeft: () => navigator.step(-1, 0),
        ArrowRight: () => navigator.step(1, 0),
        ArrowUp: () => navigator.step(0, -1),
        ArrowDown: () => navigator.step(0, 1),
        Escape: () => (navigator.measured ? navigator.measure(null) : navigator.select(null)),
    };
}
