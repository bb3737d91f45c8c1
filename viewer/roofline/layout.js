// Where things lie in the roofline picture. Axes hold logarithms; the rest is in pixels.
import { data, kernels } from "viewer/data.js";
import { along, greatest } from "viewer/parts/numbers.js";

/** @typedef {{x: Interval, y: Interval}} Axes */
/** @typedef {Point & {kernel: Kernel, radius: number, area: Box}} Spot */

/**
 * @typedef {object} Settings
 * @property {Device} device
 * @property {ByteKind} bytes
 * @property {boolean} allRoofs
 * @property {Set<Kernel> | null} matches of the search, while there is one
 * @property {Axes} axes
 */

/**
 * @typedef {object} Layout
 * @property {Box} plot
 * @property {Box | null} byteless the strip for kernels whose bytes are unknown
 * @property {Box | null} idle the strip for kernels without arithmetic
 * @property {(intensity: number) => number} xOf
 * @property {(rate: number) => number} yOf
 * @property {(share: number) => number} xOfShare in the idle strip
 * @property {Spot[]} spots those in sight, the longest first
 * @property {number} outOfSight
 */

/** The memory level whose roof limits each kind of bytes. */
export const LEVEL_OF = {
    unique: "dram",
    sector: "l1",
    requested: "l1",
    l2: "l2",
    dram: "dram",
    DRAM: "dram",
    L2: "l2",
    L1: "l1",
};
const STRIP_WIDTH = 64;
const STRIP_HEIGHT = 72;
const LEAST_RADIUS = 3;
const WIDEST_SHARE = 1.1;

/** @param {Settings} settings */
function kernelsOn({ device }) {
    return kernels.filter((kernel) => kernel.device === device.device);
}

/**
 * @param {Kernel} kernel
 * @param {ByteKind} bytes
 * @returns {"plot" | "byteless" | "idle" | null} null if its figures put it nowhere
 */
export function regionOf(kernel, bytes) {
    if (kernel.ops_per_second) return kernel.intensities[bytes] ? "plot" : "byteless";
    return kernel.ops_per_second === 0 && kernel.share !== null ? "idle" : null;
}

/**
 * The compute roofs to draw, the highest first: fp32, and those that some kernel mostly uses.
 * @param {Settings} settings
 * @returns {[roof: string, perSecond: number][]}
 */
export function computeRoofs(settings) {
    const used = new Set(["fp32", ...kernelsOn(settings).map(({ unit }) => unit)]);
    return measuredRoofs(settings.device, false).filter(([roof]) => settings.allRoofs || used.has(roof));
}

/**
 * @param {Device} device
 * @param {boolean} ofMemory
 * @returns {[roof: string, perSecond: number][]} the highest first
 */
export function measuredRoofs(device, ofMemory) {
    return data.roofs
        .filter((roof) => device.roofs[roof.id] && roof.is_memory === ofMemory)
        .map(({ id }) => /** @type {[string, number]} */ ([id, device.roofs[id]]))
        .sort((a, b) => b[1] - a[1]);
}

/**
 * @param {Figure[]} values
 * @param {number} below in decades
 * @param {number} above
 * @returns {Interval}
 */
function around(values, below, above) {
    const logarithms = values.flatMap((value) => (value ? [Math.log10(value)] : [])).sort((a, b) => a - b);
    return { from: (logarithms[0] ?? 0) - below, to: (logarithms[logarithms.length - 1] ?? 0) + above };
}

/**
 * Axes that hold the roofs' ridges and the longest kernels, up to a share of the plotted time.
 * @param {Settings} settings
 * @param {number} share
 * @returns {Axes}
 */
export function fit(settings, share) {
    const plotted = kernelsOn(settings).filter((kernel) => kernel.ops_per_second);
    let spare = (1 - share) * plotted.reduce((sum, kernel) => sum + (kernel.time_ns ?? 0), 0);
    const held = plotted.reverse().filter((kernel) => (spare -= kernel.time_ns ?? 0) < 0);
    const roofs = computeRoofs(settings).map(([, perSecond]) => perSecond);
    const slope = settings.device.roofs[LEVEL_OF[settings.bytes]];
    const ridges = roofs.map((roof) => slope && roof / slope);
    return {
        x: around([1, ...ridges, ...held.map((kernel) => kernel.intensities[settings.bytes])], 0.5, 0.8),
        y: around([...roofs, greatest(roofs) / 100, ...held.map((kernel) => kernel.ops_per_second)], 0.4, 0.4),
    };
}

/**
 * Where some kernels lie on the axes. Those in the strips have no place on one axis, or on either.
 * @param {Settings} settings
 * @param {Kernel[]} some
 * @returns {{x: Interval | null, y: Interval | null}}
 */
export function extentOf(settings, some) {
    const plotted = some.filter((kernel) => kernel.device === settings.device.device && kernel.ops_per_second);
    const extent = (/** @type {Figure[]} */ values) => (values.some(Boolean) ? around(values, 0, 0) : null);
    return {
        x: extent(plotted.map((kernel) => kernel.intensities[settings.bytes])),
        y: extent(plotted.map((kernel) => kernel.ops_per_second)),
    };
}

/**
 * @param {Settings} settings
 * @param {number} width
 * @param {number} height
 */
function divide(settings, width, height) {
    const regions = new Set(kernelsOn(settings).map((kernel) => regionOf(kernel, settings.bytes)));
    const right = width - 6;
    const bottom = height - 42;
    const plot = {
        left: 62,
        top: 8,
        right: regions.has("byteless") ? right - STRIP_WIDTH - 8 : right,
        bottom: regions.has("idle") ? bottom - STRIP_HEIGHT - 46 : bottom,
    };
    return {
        plot,
        byteless: regions.has("byteless") ? { ...plot, left: right - STRIP_WIDTH, right } : null,
        idle: regions.has("idle") ? { left: plot.left, top: bottom - STRIP_HEIGHT, right, bottom } : null,
    };
}

/**
 * A place from 0 to 1 across a strip, which keeps kernels of like figures apart.
 * @param {number} position
 */
function scatter(position) {
    return 0.28 + 0.44 * ((0.5 + position * 0.618) % 1);
}

/**
 * @param {Omit<Layout, "spots" | "outOfSight">} frame
 * @param {Kernel} kernel
 * @param {ByteKind} bytes
 * @returns {(Point & {area: Box}) | null}
 */
function locate(frame, kernel, bytes) {
    const region = regionOf(kernel, bytes);
    const area = region && frame[region];
    const across = scatter(kernel.position);
    if (!area) return null;
    if (region === "idle") return { area, x: frame.xOfShare(kernel.share ?? 0), y: area.top + STRIP_HEIGHT * across };
    const x = region === "plot" ? frame.xOf(kernel.intensities[bytes] ?? 0) : area.left + STRIP_WIDTH * across;
    return { area, x, y: frame.yOf(kernel.ops_per_second ?? 0) };
}

/**
 * @param {Settings} settings
 * @param {number} width
 * @param {number} height
 * @returns {Layout}
 */
export function layOut(settings, width, height) {
    const boxes = divide(settings, width, height);
    const { left, top, right, bottom } = boxes.plot;
    /** @type {Omit<Layout, "spots" | "outOfSight">} */
    const frame = {
        ...boxes,
        xOf: (intensity) => left + (right - left) * along(settings.axes.x, Math.log10(intensity)),
        yOf: (rate) => bottom - (bottom - top) * along(settings.axes.y, Math.log10(rate)),
        xOfShare: (share) => left + 16 + (width - left - 44) * Math.min(share / WIDEST_SHARE, 1),
    };
    const own = kernelsOn(settings);
    const longest = greatest(own.map((kernel) => kernel.time_ns));
    const largest = Math.min(width / 28, own.length > 100 ? 15 : 19);
    const all = own.flatMap((kernel) => {
        const place = locate(frame, kernel, settings.bytes);
        const radius = Math.max(LEAST_RADIUS, largest * Math.sqrt((kernel.time_ns ?? 0) / longest));
        return place ? [{ ...place, kernel, radius }] : [];
    });
    const spots = all.filter(
        ({ x, y, area }) => x >= area.left && x <= area.right && y >= area.top && y <= area.bottom,
    );
    return { ...frame, spots, outOfSight: all.length - spots.length };
}
