// Readings over time, such as memory or power, drawn as steps.
import { freshSheet, paintBox, paintText } from "viewer/parts/canvas.js";
import { html, keepDrawn, pointIn } from "viewer/parts/dom.js";
import { along, clamp, firstWhere, greatest, multiples, roundStep } from "viewer/parts/numbers.js";
import { hideTooltip, showTooltip } from "viewer/parts/tooltip.js";
import { exactTime, trimmed } from "viewer/parts/units.js";
import { facts } from "viewer/parts/widgets.js";

/**
 * It holds until the next.
 * @typedef {object} Reading
 * @property {number} start_ns
 * @property {Figure} value
 * @property {Figure} [outer] a greater figure that is drawn behind it
 * @property {string | null} [alarm] what was wrong meanwhile
 */
/**
 * @typedef {object} Series
 * @property {string} title
 * @property {string} [outerTitle]
 * @property {string} colour
 * @property {(value: Figure) => string} format
 * @property {boolean} [lasts] its last reading holds for ever
 * @property {Reading[]} readings in order of time
 */

const LEFT = 62;
const TOP = 8;
const BOTTOM = 22;

/**
 * @param {Series} series
 * @param {number} ns
 * @returns {number} -1 before the first
 */
function positionAt({ readings }, ns) {
    return firstWhere(0, readings.length, (i) => readings[i].start_ns > ns) - 1;
}

/** @param {Series} series */
export function highest({ readings }) {
    return greatest(readings.flatMap(({ value, outer }) => [value, outer]));
}

/**
 * Each column of pixels shows the most that it holds, so that no peak is lost.
 * @param {import("viewer/parts/canvas.js").Sheet} sheet
 * @param {Series} series
 * @param {Interval} window the times at the box's sides
 * @param {Box} box
 * @param {number} most the value at its top
 */
export function paintSeries(sheet, series, window, { left, top, right, bottom }, most) {
    const step = (window.to - window.from) / (right - left);
    const last = series.lasts ? Infinity : series.readings[series.readings.length - 1].start_ns;
    for (let x = left, ns = window.from; x < right && ns <= last; x++, ns += step) {
        const held = series.readings.slice(Math.max(positionAt(series, ns), 0), positionAt(series, ns + step) + 1);
        const colour = held.some(({ alarm }) => alarm) ? "warm" : series.colour;
        for (const field of /** @type {const} */ (["outer", "value"])) {
            const height = ((bottom - top) * greatest(held.map((reading) => reading[field]))) / most;
            sheet.pen.globalAlpha = field === "outer" ? 0.22 : 0.8;
            paintBox(sheet, colour, x, bottom - height, 1, height);
        }
    }
    sheet.pen.globalAlpha = 1;
}

/**
 * @param {Element} element
 * @param {Point} at
 * @param {Series} series
 * @param {number} ns
 */
export function showReading(element, at, series, ns) {
    const reading = series.readings[positionAt(series, ns)];
    if (!reading) return hideTooltip();
    showTooltip(
        element,
        at,
        facts([
            [series.title, series.format(reading.value)],
            [series.outerTitle, typeof reading.outer === "number" && series.format(reading.outer)],
            ["Throttled by", reading.alarm],
            ["Since", exactTime(reading.start_ns)],
        ]),
    );
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Series} series
 * @param {Interval} window
 * @param {number} most
 */
function paintChart(canvas, series, window, most) {
    const sheet = freshSheet(canvas);
    const box = { left: LEFT, top: TOP, right: sheet.width, bottom: sheet.height - BOTTOM };
    for (const tick of multiples({ from: 0, to: most }, roundStep((most * 24) / (box.bottom - TOP)))) {
        const y = Math.round(box.bottom - ((box.bottom - TOP) * tick) / most);
        paintBox(sheet, "line", LEFT, y, sheet.width, 1);
        paintText(sheet, "faint", trimmed(series.format(tick)), { x: LEFT - 8, y }, "right");
    }
    for (const tick of multiples(window, roundStep(((window.to - window.from) * 80) / (box.right - LEFT)))) {
        const x = Math.round(LEFT + (box.right - LEFT) * along(window, tick));
        paintBox(sheet, "strong-line", x, box.bottom, 1, 4);
        if (x + 26 < sheet.width) paintText(sheet, "faint", exactTime(tick), { x, y: sheet.height - 8 }, "center");
    }
    paintSeries(sheet, series, window, box, most);
}

/**
 * @param {Series} series with at least one reading
 * @param {number} most lets two charts have one scale
 */
export function seriesChart(series, most = highest(series)) {
    const from = series.readings[0].start_ns;
    const window = {
        from,
        to: from + Math.max(1.02 * (series.readings[series.readings.length - 1].start_ns - from), 1),
    };
    const label = `${series.title} over time, up to ${series.format(highest(series))}`;
    const canvas = html("canvas", { class: "series", role: "img", "aria-label": label });
    keepDrawn(canvas, () => paintChart(canvas, series, window, Math.max(most, 1)));
    canvas.addEventListener("pointermove", (event) => {
        const at = pointIn(canvas, event);
        const fraction = clamp((at.x - LEFT) / (canvas.clientWidth - LEFT), 0, 1);
        showReading(canvas, at, series, from + (window.to - from) * fraction);
    });
    canvas.addEventListener("pointerleave", hideTooltip);
    return canvas;
}
