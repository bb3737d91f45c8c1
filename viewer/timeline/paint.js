// Paints the lanes. The work grows with the pixels, not with the events.
import { fitted, freshSheet, paintBox, paintText } from "viewer/parts/canvas.js";
import { printable } from "viewer/parts/dom.js";
import { along, clamp, firstSoonWhere, firstWhere, multiples, roundStep } from "viewer/parts/numbers.js";
import { paintSeries } from "viewer/parts/series.js";
import { exactTime, time as timeText } from "viewer/parts/units.js";
import { allEvents, kindOf, spanOf } from "viewer/timeline/events.js";
import { colourOf, kindColours, nameOf } from "viewer/timeline/kinds.js";
import { clockOf, paintPauses } from "viewer/timeline/pauses.js";
import { ROW_HEIGHT, firstReaching, placeOf } from "viewer/timeline/rows.js";

export const RULER_HEIGHT = 26;
const BOX_HEIGHT = ROW_HEIGHT - 2;
const LEAST_BOX = 3;
const LEAST_LABELLED = 26;
const FADED = 0.15;
const MOST_LINKS = 200;

/**
 * @typedef {object} Scene
 * @property {import("viewer/timeline/rows.js").Band[]} bands
 * @property {import("viewer/timeline/rows.js").Row[]} rows
 * @property {Interval} window the times shown
 * @property {number} scroll in pixels
 * @property {boolean[] | null} matches for each kind, while there is a search
 * @property {number | null} selected
 * @property {number[]} linked to the selected event
 * @property {Interval | null} measured
 */
/** @typedef {import("viewer/parts/canvas.js").Sheet} Sheet */
/** @typedef {Sheet & {scene: Scene, gutter: number, pixelNs: number, xOf: (time: number) => number}} Canvas */

/**
 * The width of the lanes' titles.
 * @param {number} width
 */
export function gutterOf(width) {
    return width < 640 ? 92 : 168;
}

/**
 * @param {Canvas} canvas
 * @param {number} event
 * @returns {Interval} in pixels, and never far outside the canvas
 */
function pixelsOf(canvas, event) {
    const { from, to } = spanOf(event);
    return { from: Math.max(canvas.xOf(from), canvas.gutter - 4), to: Math.min(canvas.xOf(to), canvas.width + 4) };
}

/**
 * @param {Canvas} canvas
 * @param {number} event
 * @param {number} y
 */
function paintEvent(canvas, event, y) {
    const { from, to } = pixelsOf(canvas, event);
    const kind = kindOf(event);
    const colour = colourOf(kind);
    canvas.pen.globalAlpha = canvas.scene.matches?.[allEvents().kind[event]] === false ? FADED : 1;
    paintBox(canvas, colour, from, y, to - from - 1, BOX_HEIGHT);
    if (to - from < LEAST_LABELLED) return;
    const x = Math.max(from, canvas.gutter) + 5;
    paintText(canvas, `on-${colour}`, fitted(canvas, printable(nameOf(kind)), to - x - 4), {
        x,
        y: y + BOX_HEIGHT / 2,
    });
}

/**
 * The event that lends its colour to a crowd: a match of the search, or else the one in the middle of their time.
 * @param {Scene} scene
 * @param {import("viewer/timeline/rows.js").Row} row
 * @param {number} first
 * @param {number} end
 */
function speakerOf({ matches }, row, first, end) {
    const { kind } = allEvents();
    for (let i = first; matches && i < end; i++) {
        if (matches[kind[row.events[i]]]) return row.events[i];
    }
    const middle = ((row.covered[first - 1] ?? 0) + row.covered[end - 1]) / 2;
    return row.events[firstWhere(first, end - 1, (i) => row.covered[i] >= middle)];
}

/**
 * Paints the events that start in one pixel as a line, which is stronger the more of it they cover.
 * @param {Canvas} canvas
 * @param {import("viewer/timeline/rows.js").Row} row
 * @param {number} first
 * @param {number} y
 * @returns {number} the position of the next event to paint
 */
function paintCrowd(canvas, row, first, y) {
    const { start, kind } = allEvents();
    const { matches } = canvas.scene;
    const x = Math.floor(canvas.xOf(start[row.events[first]]));
    const nextPixel = canvas.scene.window.from + (x + 1 - canvas.gutter) * canvas.pixelNs;
    let end = firstSoonWhere(first + 1, row.events.length, (i) => start[row.events[i]] >= nextPixel);
    if (end - 1 > first && isWide(canvas, row.events[end - 1])) end--;
    const covered = (row.covered[end - 1] - (row.covered[first - 1] ?? 0)) / canvas.pixelNs;
    const speaker = speakerOf(canvas.scene, row, first, end);
    canvas.pen.globalAlpha = matches ? (matches[kind[speaker]] ? 1 : FADED) : clamp(0.45 + 0.55 * covered, 0, 1);
    paintBox(canvas, kindColours()[kind[speaker]], x, y, clamp(covered, 1, LEAST_BOX), BOX_HEIGHT);
    return end;
}

/**
 * @param {Canvas} canvas
 * @param {number} event
 */
function isWide(canvas, event) {
    return allEvents().time[event] >= LEAST_BOX * canvas.pixelNs;
}

/**
 * @param {Canvas} canvas
 * @param {import("viewer/timeline/rows.js").Row} row
 */
function paintRow(canvas, row) {
    const { start } = allEvents();
    const { from, to } = canvas.scene.window;
    const y = topOf(canvas, row.top) + 1;
    for (let i = firstReaching(row, from); i < row.events.length && start[row.events[i]] <= to;) {
        if (isWide(canvas, row.events[i])) paintEvent(canvas, row.events[i++], y);
        else i = paintCrowd(canvas, row, i, y);
    }
    canvas.pen.globalAlpha = 1;
}

/**
 * @param {Canvas} canvas
 * @param {number} top in the layout
 */
function topOf(canvas, top) {
    return RULER_HEIGHT + top - canvas.scene.scroll;
}

/**
 * @param {Canvas} canvas
 * @param {import("viewer/timeline/rows.js").Band} band
 */
function paintTitle(canvas, band) {
    const top = topOf(canvas, band.top);
    const isHeading = !band.lane && !band.gauge;
    const width = isHeading ? canvas.width : canvas.gutter;
    const title = width < 120 ? band.title.replace(/^Thread (\S+) · (.*)/, "$2 $1") : band.title;
    paintBox(canvas, isHeading ? "sunken" : "surface", 0, top, width, band.height);
    paintBox(canvas, "line", 0, top + band.height - 1, canvas.width, 1);
    canvas.pen.font = canvas.font(isHeading ? 600 : 400);
    paintText(canvas, isHeading ? "ink" : "faint", fitted(canvas, printable(title), width - 14), {
        x: 12,
        y: top + (isHeading ? 14 : 17),
    });
}

/**
 * @param {Canvas} canvas
 * @param {import("viewer/timeline/rows.js").Band} band
 */
function paintGround(canvas, { lane, gauge, top, height }) {
    const y = topOf(canvas, top);
    const box = { left: canvas.gutter, top: y, right: canvas.width, bottom: y + height };
    if (lane?.type === "stream" || lane?.type === "idle") paintPauses(canvas, clockOf(lane), canvas.scene.window, box);
    if (gauge) paintSeries(canvas, gauge, canvas.scene.window, { ...box, top: y + 4 }, gauge.most);
}

/**
 * @param {Canvas} canvas
 * @param {Interval} span
 */
function paintMeasure(canvas, span) {
    const { pen, gutter, width, height } = canvas;
    const [left, right] = [span.from, span.to].map((time) => clamp(canvas.xOf(time), gutter, width));
    if (right === gutter || left === width) return;
    const label = timeText(span.to - span.from);
    const half = pen.measureText(label).width / 2 + 6;
    const x = clamp((left + right) / 2, gutter + half, width - half);
    pen.globalAlpha = 0.14;
    paintBox(canvas, "accent", left, 0, right - left, height);
    pen.globalAlpha = 1;
    for (const edge of [left, right]) paintBox(canvas, "accent", Math.round(edge), 0, 1, height);
    paintBox(canvas, "accent", x - half, 4, 2 * half, RULER_HEIGHT - 8);
    paintText(canvas, "surface", label, { x, y: RULER_HEIGHT / 2 }, "center");
}

/**
 * @param {Canvas} canvas
 * @param {number} event
 * @returns {Point} the middle of its left edge, or a place just out of sight on its row
 */
function paintOutline(canvas, event) {
    const { from, to } = pixelsOf(canvas, event);
    const y = topOf(canvas, placeOf(canvas.scene.rows, event).row.top);
    if (to >= from) canvas.pen.strokeRect(from - 0.5, y + 0.5, Math.max(to - from, 2), BOX_HEIGHT + 1);
    return { x: clamp(canvas.xOf(spanOf(event).from), canvas.gutter - 20, canvas.width + 20), y: y + ROW_HEIGHT / 2 };
}

/** @param {Canvas} canvas */
function paintSelection(canvas) {
    const { pen, scene } = canvas;
    if (scene.selected === null) return;
    pen.strokeStyle = canvas.colour("ink");
    pen.lineWidth = 1.5;
    const own = paintOutline(canvas, scene.selected);
    for (const event of scene.linked.slice(0, MOST_LINKS)) {
        const other = paintOutline(canvas, event);
        const middle = (own.y + other.y) / 2;
        const edge = (Math.sign(other.y - own.y) * BOX_HEIGHT) / 2;
        pen.beginPath();
        pen.moveTo(own.x, own.y + edge);
        pen.bezierCurveTo(own.x, middle, other.x, middle, other.x, other.y - edge);
        pen.stroke();
    }
}

/**
 * Times count from a round one that stands in the corner, as the digits before it are the same for all.
 * @param {Canvas} canvas
 * @param {number[]} ticks
 */
function paintRuler(canvas, ticks) {
    const { from, to } = canvas.scene.window;
    const y = RULER_HEIGHT / 2;
    const round = 10 ** Math.ceil(Math.log10(to - from));
    const origin = Math.floor(Math.max(from, 0) / round) * round;
    paintBox(canvas, "surface", 0, 0, canvas.width, RULER_HEIGHT);
    paintBox(canvas, "line", 0, RULER_HEIGHT - 1, canvas.width, 1);
    canvas.pen.font = canvas.font(400);
    for (const tick of ticks) {
        const x = Math.round(canvas.xOf(tick));
        const sign = origin && tick >= origin ? "+" : "";
        paintBox(canvas, "strong-line", x, y - 4, 1, y + 4);
        const label = sign + exactTime(tick - origin);
        if (x + 5 + canvas.pen.measureText(label).width < canvas.width)
            paintText(canvas, "faint", label, { x: x + 5, y });
    }
    if (origin) paintText(canvas, "ink", exactTime(origin), { x: 12, y });
}

/**
 * @param {HTMLCanvasElement} element
 * @param {Scene} scene
 */
export function paintTimeline(element, scene) {
    const sheet = freshSheet(element);
    const gutter = gutterOf(sheet.width);
    const width = sheet.width - gutter;
    /** @type {Canvas} */
    const canvas = {
        ...sheet,
        scene,
        gutter,
        pixelNs: (scene.window.to - scene.window.from) / width,
        xOf: (time) => gutter + width * along(scene.window, time),
    };
    const ticks = multiples(
        scene.window,
        roundStep(((scene.window.to - scene.window.from) * Math.min(90, width / 4)) / width),
    );
    const bands = scene.bands.filter(
        ({ top, height }) => top + height > scene.scroll && top < scene.scroll + sheet.height,
    );
    for (const tick of ticks) paintBox(canvas, "grid", Math.round(canvas.xOf(tick)), 0, 1, sheet.height);
    for (const band of bands) paintGround(canvas, band);
    for (const row of bands.flatMap((band) => band.rows)) paintRow(canvas, row);
    for (const band of bands) paintTitle(canvas, band);
    canvas.pen.save();
    canvas.pen.beginPath();
    canvas.pen.rect(gutter, 0, width, sheet.height);
    canvas.pen.clip();
    paintSelection(canvas);
    canvas.pen.restore();
    paintRuler(canvas, ticks);
    if (scene.measured) paintMeasure(canvas, scene.measured);
}
