// The map of the whole run above the lanes.
import { freshSheet, paintBox } from "viewer/parts/canvas.js";
import { keepDrawn, pointIn } from "viewer/parts/dom.js";
import { along, clamp } from "viewer/parts/numbers.js";
import { measureActivity, paintActivity } from "viewer/timeline/activity.js";
import { clockWithoutPauses, paintPauses } from "viewer/timeline/pauses.js";

/** @typedef {import("viewer/timeline/navigator.js").Navigator} Navigator */

const DRAG_PIXELS = 4;

/**
 * Dragging over the map picks the times to show, and a click goes there.
 * @param {HTMLCanvasElement} map
 * @param {Navigator} navigator
 */
export function followMap(map, navigator) {
    const { from, to } = navigator.whole;
    const timeAt = (/** @type {PointerEvent} */ event) =>
        from + (to - from) * clamp(pointIn(map, event).x / map.clientWidth, 0, 1);
    let anchor = 0;
    map.addEventListener("pointerdown", (event) => {
        const half = (navigator.window.to - navigator.window.from) / 2;
        anchor = timeAt(event);
        map.setPointerCapture(event.pointerId);
        navigator.show({ from: anchor - half, to: anchor + half });
    });
    map.addEventListener("pointermove", (event) => {
        const at = timeAt(event);
        const moved = Math.abs(at - anchor) > (DRAG_PIXELS * (to - from)) / map.clientWidth;
        if (moved && map.hasPointerCapture(event.pointerId)) {
            navigator.show({ from: Math.min(anchor, at), to: Math.max(anchor, at) });
        }
    });
}

/**
 * The activity is painted once for each width and theme, so that a pan only moves the frame.
 * @param {HTMLCanvasElement} map
 * @param {Navigator} navigator
 */
export function keepMapDrawn(map, navigator) {
    const isStream = (/** @type {Lane} */ { type }) => type === "stream";
    const picture = document.createElement("canvas");
    let pictured = "";
    return keepDrawn(map, () => {
        const sheet = freshSheet(map);
        const { width, height } = sheet;
        const wanted = `${map.width} ${sheet.colour("surface")}`;
        if (pictured === wanted) {
            sheet.pen.drawImage(picture, 0, 0, width, height);
        } else {
            const box = { left: 0, top: 0, right: width, bottom: height };
            paintPauses(sheet, clockWithoutPauses(isStream), navigator.whole, box);
            paintActivity(sheet, measureActivity(isStream, navigator.whole, width));
            Object.assign(picture, { width: map.width, height: map.height }).getContext("2d")?.drawImage(map, 0, 0);
            pictured = wanted;
        }
        if (navigator.window.to - navigator.window.from > 0.999 * (navigator.whole.to - navigator.whole.from)) return;
        const left = width * along(navigator.whole, navigator.window.from);
        const right = Math.max(width * along(navigator.whole, navigator.window.to), left + 2);
        paintBox(sheet, "veil", 0, 0, left, height);
        paintBox(sheet, "veil", right, 0, width - right, height);
        sheet.pen.strokeStyle = sheet.colour("ink");
        sheet.pen.strokeRect(left, 0.5, right - left, height - 1);
    });
}
