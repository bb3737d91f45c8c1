// Turns the mouse, the wheel and fingers into what a chart understands.
import { pointIn } from "viewer/parts/dom.js";

/**
 * @typedef {object} Gestures
 * @property {(at: Point | null) => void} hover null when the pointer leaves or starts to drag
 * @property {(at: Point) => void} click
 * @property {(by: Point) => void} pan
 * @property {(from: Point, to: Point, shift: boolean) => boolean} [sweep] is offered each drag, and true if it takes it
 * @property {(factor: number, at: Point) => void} zoom a factor under 1 zooms in
 * @property {() => boolean} [wheelScrolls] if so, the wheel zooms only with Ctrl
 */

const DRAG_PIXELS = 4;
const PIXELS_IN_LINE = 16;

/**
 * @param {HTMLElement} element
 * @param {Gestures} gestures
 */
function followPointer(element, gestures) {
    /** @type {Point | null} */
    let held = null;
    let origin = { x: 0, y: 0 };
    let shift = false;
    let dragging = false;
    element.addEventListener("pointerdown", (event) => {
        if (event.button) return;
        held = origin = pointIn(element, event);
        shift = event.shiftKey;
        dragging = false;
        element.setPointerCapture(event.pointerId);
    });
    element.addEventListener("pointermove", (event) => {
        const at = pointIn(element, event);
        if (!held) return gestures.hover(at);
        const by = { x: at.x - held.x, y: at.y - held.y };
        if (!dragging && Math.hypot(by.x, by.y) < DRAG_PIXELS) return;
        dragging = true;
        held = at;
        gestures.hover(null);
        if (!gestures.sweep?.(origin, at, shift)) gestures.pan(by);
    });
    element.addEventListener("pointerup", () => {
        if (held && !dragging) gestures.click(held);
    });
    element.addEventListener("lostpointercapture", () => {
        held = null;
    });
    element.addEventListener("pointerleave", () => gestures.hover(null));
}

/**
 * @param {HTMLElement} element
 * @param {Gestures} gestures
 */
export function followGestures(element, gestures) {
    followPointer(element, gestures);
    element.addEventListener(
        "wheel",
        (event) => {
            const scale = event.deltaMode ? PIXELS_IN_LINE : 1;
            const sideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
            if (!sideways && !event.ctrlKey && !event.metaKey && gestures.wheelScrolls?.()) return;
            event.preventDefault();
            gestures.hover(null);
            if (sideways) gestures.pan({ x: -scale * (event.deltaX || event.deltaY), y: 0 });
            else gestures.zoom(Math.exp((scale * event.deltaY) / 400), pointIn(element, event));
        },
        { passive: false },
    );
}
