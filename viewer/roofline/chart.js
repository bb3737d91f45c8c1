// The roofline's picture on the page: its axes, and the kernel that is picked out.
import { kernels } from "viewer/data.js";
import { remember } from "viewer/parts/address.js";
import { fill, html, keepDrawn, svg } from "viewer/parts/dom.js";
import { along, clamp, scaled, shifted } from "viewer/parts/numbers.js";
import { hideTooltip, showTooltip } from "viewer/parts/tooltip.js";
import { estimated } from "viewer/parts/totals.js";
import { amount, launchCount, plural, ratio, time } from "viewer/parts/units.js";
import { CAUTIONS, limiterChip, shareText } from "viewer/parts/verdicts.js";
import { button, facts } from "viewer/parts/widgets.js";
import { extentOf, fit, layOut, regionOf } from "viewer/roofline/layout.js";
import { drawFocus, drawPicture, operationUnit } from "viewer/roofline/picture.js";

/** @typedef {import("viewer/roofline/layout.js").Settings} Settings */

/** The first view leaves out the shortest kernels, whose rates would stretch the axes. */
const USUAL_SHARE = 0.97;
const LEAST_DECADES = 0.3;
const MOST_DECADES = 24;
const MARGIN_DECADES = 0.2;
const PICK_PIXELS = 10;

/**
 * @param {Kernel} kernel
 * @param {ByteKind} bytes
 */
function summary(kernel, bytes) {
    const unit = operationUnit();
    const hasOps = Boolean(kernel.ops_per_second);
    const rate = hasOps ? amount(kernel.ops_per_second, `${unit}/s`) : amount(kernel.unique_bytes_per_second, "B/s");
    return [
        html("strong", "", kernel.short_name),
        facts([
            ["Time", `${time(kernel.time_ns)} in ${launchCount(kernel.launches)}`],
            ["Rate", estimated(kernel, rate)],
            ["Intensity", hasOps && `${estimated(kernel, ratio(kernel.intensities[bytes]))} ${unit}/B`],
            ["Roof of its mix", hasOps && amount(kernel.own_roof, `${unit}/s`)],
            [kernel.limiter ? "Limiter" : "Bound", limiterChip(kernel)],
            ["Share of roof", shareText(kernel)],
        ]),
        kernel.caution && html("p", "", CAUTIONS[kernel.caution].meaning),
    ];
}

/**
 * An axis that holds `wanted`: the same one if it does already, or else one that is moved and, if need be, longer.
 * @param {Interval} axis
 * @param {Interval | null} wanted
 */
function holding(axis, wanted) {
    if (!wanted || (wanted.from > axis.from && wanted.to < axis.to)) return axis;
    const length = Math.max(axis.to - axis.from, wanted.to - wanted.from + 2 * MARGIN_DECADES);
    const from = clamp(axis.from, wanted.to + MARGIN_DECADES - length, wanted.from - MARGIN_DECADES);
    return { from, to: from + length };
}

/**
 * Scales an axis, and puts the middle of `wanted` in its middle.
 * @param {Interval} axis
 * @param {number} factor
 * @param {Interval | null} wanted
 */
function closingIn(axis, factor, wanted) {
    const { from, to } = wanted ?? axis;
    const half = (factor * (axis.to - axis.from)) / 2;
    return { from: (from + to) / 2 - half, to: (from + to) / 2 + half };
}

export class Chart {
    /**
     * @param {Omit<Settings, "axes">} settings
     * @param {number[]} ends of the two axes, if the address has them
     * @param {Kernel | null} pinned stays picked out
     */
    constructor(settings, ends, pinned) {
        const [x, y] = [0, 2].map((i) => ({ from: ends[i], to: ends[i + 1] }));
        const isSound = ({ from, to } = x) => to - from >= LEAST_DECADES / 2 && Math.max(-from, to) <= 2 * MOST_DECADES;
        /** @type {Settings} */
        this.settings = { ...settings, axes: { x, y } };
        this.pinned = pinned;
        if (![x, y].every(isSound)) {
            this.settings.axes = fit(this.settings, USUAL_SHARE);
            this.settings.axes = this.axesWithSought();
        }
        this.layout = layOut(this.settings, 800, 600);
        this.picture = svg("g");
        this.focus = svg("g");
        this.status = html("span");
        this.showAll = button("Show all", () => this.showEvery(), "link");
        this.element = html(
            "div",
            { class: "plot", tabindex: 0, role: "img", "aria-label": "Roofline. The list of kernels has its figures." },
            svg("svg", "", this.picture, this.focus),
        );
        this.redraw = keepDrawn(this.element, () => this.draw());
    }

    draw() {
        this.layout = layOut(this.settings, this.element.clientWidth, this.element.clientHeight);
        fill(this.picture, drawPicture(this.layout, this.settings));
        this.pickOut(null);
        const { outOfSight } = this.layout;
        const { device, bytes } = this.settings;
        const nowhere = kernels.filter((kernel) => kernel.device === device.device && !regionOf(kernel, bytes)).length;
        fill(
            this.status,
            "Area is time.",
            nowhere > 0 && ` ${plural(nowhere, "kernel lacks", "kernels lack")} the figures to be drawn.`,
            outOfSight > 0 && ` ${plural(outOfSight, "kernel is", "kernels are")} out of view. `,
        );
        this.showAll.hidden = !outOfSight;
    }

    /** The kernels that zooming closes in on. */
    sought() {
        return [...(this.settings.matches ?? (this.pinned ? [this.pinned] : []))];
    }

    axesWithSought() {
        const { x, y } = extentOf(this.settings, this.sought());
        return { x: holding(this.settings.axes.x, x), y: holding(this.settings.axes.y, y) };
    }

    /** @param {Settings["axes"]} axes */
    move(axes) {
        this.settings.axes = axes;
        const ends = [axes.x, axes.y].flatMap(({ from, to }) => [from, to]);
        remember({ axes: ends.map((end) => Number(end.toFixed(4))) });
        this.redraw();
    }

    /**
     * Fits the axes anew.
     * @param {Partial<Settings>} settings
     */
    reset(settings = {}) {
        Object.assign(this.settings, settings);
        this.settings.axes = fit(this.settings, USUAL_SHARE);
        this.settings.axes = this.axesWithSought();
        remember({ axes: null });
        this.redraw();
    }

    showEvery() {
        this.move(fit(this.settings, 1));
        this.element.focus();
    }

    /** @param {Set<Kernel> | null} matches are brought into sight */
    search(matches) {
        this.settings.matches = matches;
        this.move(this.axesWithSought());
    }

    /** @param {Kernel | null} kernel */
    pickOut(kernel) {
        const sought = this.sought();
        const spot = this.layout.spots.find((each) => each.kernel === (kernel ?? (sought.length === 1 && sought[0])));
        fill(this.focus, spot && drawFocus(this.layout, this.settings, spot));
        if (spot && kernel) showTooltip(this.element, spot, ...summary(kernel, this.settings.bytes));
        else hideTooltip();
    }

    /**
     * A match wins over what the search has dimmed. Small points lie on top of large ones, so then the nearest wins.
     * @param {Point} at
     */
    kernelAt(at) {
        const distance = (/** @type {Point} */ spot) => Math.hypot(spot.x - at.x, spot.y - at.y);
        const near = this.layout.spots
            .filter((spot) => distance(spot) <= Math.max(spot.radius, PICK_PIXELS))
            .sort((a, b) => distance(a) - distance(b))
            .map(({ kernel }) => kernel);
        return near.find((kernel) => this.settings.matches?.has(kernel)) ?? near[0] ?? null;
    }

    /**
     * @param {number} factor
     * @param {Point} [at] without it, the zoom closes in on what is sought
     */
    zoom(factor, at) {
        const { x, y } = this.settings.axes;
        const { left, top, right, bottom } = this.layout.plot;
        const lengths = [x.to - x.from, y.to - y.from];
        factor = clamp(factor, LEAST_DECADES / Math.min(...lengths), Math.max(1, MOST_DECADES / Math.max(...lengths)));
        if (at) {
            return this.move({
                x: scaled(x, factor, clamp(along({ from: left, to: right }, at.x), 0, 1)),
                y: scaled(y, factor, clamp(along({ from: bottom, to: top }, at.y), 0, 1)),
            });
        }
        const wanted = extentOf(this.settings, this.sought());
        this.settings.axes = { x: closingIn(x, factor, wanted.x), y: closingIn(y, factor, wanted.y) };
        this.move(this.axesWithSought());
    }

    /** @param {Point} by */
    pan(by) {
        const { x, y } = this.settings.axes;
        const { left, top, right, bottom } = this.layout.plot;
        this.move({ x: shifted(x, -by.x / (right - left)), y: shifted(y, by.y / (bottom - top)) });
    }
}
