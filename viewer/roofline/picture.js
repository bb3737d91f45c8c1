// Draws the roofline as SVG.
import { kernels } from "viewer/data.js";
import { svg } from "viewer/parts/dom.js";
import { clamp, greatest, logTicks } from "viewer/parts/numbers.js";
import { amount, percent, trimmed } from "viewer/parts/units.js";
import { markOf, roofName, roofValue, shapeOf } from "viewer/parts/verdicts.js";
import { LABEL_HEIGHT, Labeller, discsAlong, textWidth } from "viewer/roofline/labels.js";
import { LEVEL_OF, computeRoofs, measuredRoofs } from "viewer/roofline/layout.js";

/** @typedef {import("viewer/roofline/layout.js").Layout} Layout */
/** @typedef {import("viewer/roofline/layout.js").Settings} Settings */
/** @typedef {import("viewer/roofline/layout.js").Spot} Spot */
/** @typedef {{shapes: SVGElement[], obstacles: import("viewer/roofline/labels.js").Disc[]}} Drawing */

const PIXELS_FOR_EACH_LABEL = 28000;
const TICK_SPACING = 40;
const MOST_IDLE_LABELS = 3;
/** @type {Record<string, string>} */
const MODELLED = { l2: "modelled L2", dram: "modelled DRAM" };

/** Integer operations join FLOPs on both axes where there are any. */
export function operationUnit() {
    return kernels.some((kernel) => kernel.int_ops) ? "OP" : "FLOP";
}

/**
 * @param {string} style
 * @param {Point} from
 * @param {Point} to
 */
function line(style, from, to) {
    return svg("line", { class: style, x1: from.x, y1: from.y, x2: to.x, y2: to.y });
}

/**
 * @param {string} style
 * @param {Point} at
 * @param {string} words
 * @param {number} degrees
 */
function text(style, { x, y }, words, degrees = 0) {
    return svg("text", { class: style, transform: `translate(${x} ${y}) rotate(${degrees})` }, words);
}

/** @param {Box} box */
function frame({ left, top, right, bottom }) {
    return svg("rect", { class: "frame", x: left, y: top, width: right - left, height: bottom - top, rx: 3 });
}

/** @param {number} value */
function tickText(value) {
    return value < 1000 ? String(Number(value.toPrecision(2))) : trimmed(amount(value));
}

/**
 * @param {Layout} layout
 * @param {Settings} settings
 */
function drawAxes({ plot, byteless, xOf, yOf }, { axes, bytes }) {
    const { left, top, right, bottom } = plot;
    const unit = operationUnit();
    return [
        ...logTicks(axes.x, right - left, TICK_SPACING).flatMap((value) => [
            line("grid", { x: xOf(value), y: top }, { x: xOf(value), y: bottom }),
            text("tick middle", { x: xOf(value), y: bottom + 15 }, tickText(value)),
        ]),
        ...logTicks(axes.y, bottom - top, TICK_SPACING).flatMap((value) => [
            line("grid", { x: left, y: yOf(value) }, { x: (byteless ?? plot).right, y: yOf(value) }),
            text("tick end", { x: left - 7, y: yOf(value) + 4 }, tickText(value)),
        ]),
        frame(plot),
        text(
            "title middle",
            { x: (left + right) / 2, y: bottom + 33 },
            `${unit}s for each ${MODELLED[bytes] ?? bytes} byte`,
        ),
        text("title middle", { x: 14, y: (top + bottom) / 2 }, `${unit}/s`, -90),
    ];
}

/** @param {Layout} layout */
function drawStrips({ byteless, idle, xOfShare }) {
    const middle = (/** @type {Box} */ box, /** @type {number} */ below) => ({
        x: (box.left + box.right) / 2,
        y: box.bottom + below,
    });
    return [
        ...(byteless
            ? [
                  frame(byteless),
                  text("tick middle", middle(byteless, 15), "bytes"),
                  text("tick middle", middle(byteless, 29), "unknown"),
              ]
            : []),
        ...(idle
            ? [
                  frame(idle),
                  text("title middle", middle(idle, 33), "No arithmetic: share of the memory roof"),
                  ...[0, 0.25, 0.5, 0.75, 1].flatMap((share) => [
                      line(
                          share < 1 ? "grid" : "roof",
                          { x: xOfShare(share), y: idle.top },
                          { x: xOfShare(share), y: idle.bottom },
                      ),
                      text("tick middle", { x: xOfShare(share), y: idle.bottom + 15 }, percent(share)),
                  ]),
              ]
            : []),
    ];
}

/**
 * The part in sight of a memory roof, up to the rate `ceiling`.
 * @param {Layout} layout
 * @param {Settings} settings
 * @param {number} bandwidth
 * @param {number} ceiling
 * @returns {[Point, Point] | null}
 */
function slopeOf({ xOf, yOf }, { axes }, bandwidth, ceiling) {
    const from = Math.max(10 ** axes.x.from, 10 ** axes.y.from / bandwidth);
    const to = Math.min(10 ** axes.x.to, 10 ** axes.y.to / bandwidth, ceiling / bandwidth);
    return from < to
        ? [
              { x: xOf(from), y: yOf(from * bandwidth) },
              { x: xOf(to), y: yOf(to * bandwidth) },
          ]
        : null;
}

/**
 * The part in sight of a compute roof, leftwards to where it meets a memory roof.
 * @param {Layout} layout
 * @param {Figure} bandwidth
 * @param {number} rate
 * @returns {[Point, Point] | null}
 */
function ceilingOf({ plot, byteless, xOf, yOf }, bandwidth, rate) {
    const y = yOf(rate);
    const x = bandwidth ? clamp(xOf(rate / bandwidth), plot.left, plot.right) : plot.left;
    return y >= plot.top && y <= plot.bottom
        ? [
              { x: (byteless ?? plot).right, y },
              { x, y },
          ]
        : null;
}

/**
 * Writes a roof's name along it, at the first place from its `from` end that nothing else has taken.
 * @param {Drawing} drawing
 * @param {Box} plot
 * @param {string} words
 * @param {[Point, Point]} ends
 * @param {number} rise 1 is above the line, and -1 below
 */
function nameRoof(drawing, plot, words, [from, to], rise) {
    const length = Math.hypot(to.x - from.x, to.y - from.y);
    const width = textWidth(words) * 1.04;
    const dx = (to.x - from.x) / length;
    const dy = (to.y - from.y) / length;
    const way = Math.sign(dx);
    const at = (/** @type {number} */ forward, /** @type {number} */ up) => ({
        x: from.x + dx * forward + way * dy * up,
        y: from.y + dy * forward - way * dx * up,
    });
    for (let forward = 10; forward + width < length; forward += 16) {
        const discs = discsAlong(at(forward, 9 * rise), at(forward + width, 9 * rise), 5);
        const isTaken = discs.some(
            (disc) =>
                disc.y < plot.top + 5 ||
                disc.y > plot.bottom - 5 ||
                disc.x < plot.left + 5 ||
                disc.x > plot.right - 5 ||
                drawing.obstacles.some((other) => Math.hypot(other.x - disc.x, other.y - disc.y) < other.radius + 6),
        );
        if (isTaken) continue;
        drawing.obstacles.push(...discs);
        drawing.shapes.push(
            text(
                "roof-name",
                at(way > 0 ? forward : forward + width, 9 * rise - 4),
                words,
                (Math.atan(dy / dx) * 180) / Math.PI,
            ),
        );
        return true;
    }
    return false;
}

/**
 * @param {Layout} layout
 * @param {Settings} settings
 */
function drawRoofs(layout, settings) {
    const { device } = settings;
    const level = LEVEL_OF[settings.bytes];
    const ceilings = computeRoofs(settings);
    const slopes = measuredRoofs(device, true);
    const highest = greatest(ceilings.map(([, rate]) => rate)) || Infinity;
    const roofs = [
        ...ceilings.map(([roof, rate]) => ({ roof, ends: ceilingOf(layout, slopes[0]?.[1], rate), isMain: true })),
        ...slopes.map(([roof, rate]) => ({
            roof,
            ends: slopeOf(layout, settings, rate, highest),
            isMain: roof === level,
        })),
    ].flatMap(({ ends, ...rest }) => (ends ? [{ ends, ...rest }] : []));
    /** @type {Drawing} */
    const drawing = {
        shapes: roofs.map(({ ends, isMain }) => line(isMain ? "roof" : "roof other", ...ends)),
        obstacles: [...layout.spots, ...roofs.flatMap(({ ends }) => discsAlong(...ends))],
    };
    for (const { roof, ends } of roofs.sort((a, b) => Number(b.isMain) - Number(a.isMain))) {
        const names = [`${roofName(roof)} ${roofValue(device, roof)}`, roofName(roof)];
        names.some((words) => [1, -1].some((rise) => nameRoof(drawing, layout.plot, words, ends, rise)));
    }
    return drawing;
}

/**
 * @param {Spot} spot
 * @param {string} style
 */
function drawSpot({ kernel, x, y, radius }, style) {
    return svg("path", {
        class: `mark ${markOf(kernel)} ${style}`,
        d: shapeOf(markOf(kernel)),
        transform: `translate(${x} ${y}) scale(${radius})`,
        "data-kernel": kernel.position,
    });
}

/**
 * @param {Layout} layout
 * @param {Drawing["obstacles"]} obstacles
 */
function drawLabels({ plot, byteless, idle, xOfShare, spots }, obstacles) {
    const idleRoof = idle ? discsAlong({ x: xOfShare(1), y: idle.top }, { x: xOfShare(1), y: idle.bottom }) : [];
    const labeller = new Labeller([...obstacles, ...idleRoof]);
    const main = { ...plot, left: plot.left + 4, right: (byteless ?? plot).right - 4 };
    const room = Math.max(4, ((plot.right - plot.left) * (plot.bottom - plot.top)) / PIXELS_FOR_EACH_LABEL);
    return [
        ...spots.filter(({ area }) => area !== idle).slice(0, room),
        ...spots.filter(({ area }) => area === idle).slice(0, MOST_IDLE_LABELS),
    ].flatMap((spot) => {
        const place = labeller.place(spot, spot.kernel.label, spot.area === idle ? idle : main);
        if (!place) return [];
        const words = text("label", { x: place.box.left, y: place.box.top + LABEL_HEIGHT - 4 }, spot.kernel.label);
        return place.leader ? [line("leader", ...place.leader), words] : [words];
    });
}

/**
 * @param {Layout} layout
 * @param {Settings} settings
 */
export function drawPicture(layout, settings) {
    const found = (/** @type {Spot} */ { kernel }) => settings.matches?.has(kernel) ?? true;
    const bright = { ...layout, spots: layout.spots.filter(found) };
    const roofs = drawRoofs(bright, settings);
    return [
        ...drawAxes(layout, settings),
        ...drawStrips(layout),
        ...roofs.shapes,
        ...layout.spots.filter((spot) => !found(spot)).map((spot) => drawSpot(spot, "faded")),
        ...bright.spots.map((spot) => drawSpot(spot, "")),
        ...drawLabels(bright, roofs.obstacles),
    ];
}

/**
 * Picks out one kernel, with the roof of its own mix of precisions and its distance from that.
 * @param {Layout} layout
 * @param {Settings} settings
 * @param {Spot} spot
 */
export function drawFocus(layout, settings, spot) {
    const { own_roof: rate, intensities } = spot.kernel;
    const bandwidth = settings.device.roofs[LEVEL_OF[settings.bytes]];
    if (!rate || spot.area === layout.idle) return [drawSpot(spot, "focus")];
    const limit = Math.min(rate, (bandwidth ?? Infinity) * (intensities[settings.bytes] ?? Infinity));
    const parts = [ceilingOf(layout, bandwidth, rate), bandwidth ? slopeOf(layout, settings, bandwidth, rate) : null];
    return [
        ...parts.flatMap((ends) => (ends ? [line("own-roof", ...ends)] : [])),
        line("own-roof gap", spot, { x: spot.x, y: clamp(layout.yOf(limit), layout.plot.top, layout.plot.bottom) }),
        drawSpot(spot, "focus"),
    ];
}
