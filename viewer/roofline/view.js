// The Roofline view: the picture, its controls, and the list of its kernels.
import { data, deviceName, kernels } from "viewer/data.js";
import { numbersIn, remember, visit } from "viewer/parts/address.js";
import { fill, html } from "viewer/parts/dom.js";
import { followGestures } from "viewer/parts/gestures.js";
import { count, percent } from "viewer/parts/units.js";
import { MARKS, markOf, glyph } from "viewer/parts/verdicts.js";
import { button, choice, empty, foundKernels, menu, searchBox, searched, zoomButtons } from "viewer/parts/widgets.js";
import { Chart } from "viewer/roofline/chart.js";
import { regionOf } from "viewer/roofline/layout.js";

const MOST_LISTED = 400;

/** @type {{value: ByteKind, text: string, hint: string}[]} the first three are always offered */
const BYTE_KINDS = [
    {
        value: "unique",
        text: "Unique bytes",
        hint: "Distinct sectors in a launch: the least DRAM traffic from a cold cache",
    },
    {
        value: "sector",
        text: "Sector bytes",
        hint: "The 32-byte sectors that each warp's requests touch: traffic through L1",
    },
    {
        value: "requested",
        text: "Requested bytes",
        hint: "What threads asked of global memory: the algorithm as written",
    },
    { value: "l2", text: "L2 bytes", hint: "Traffic below L1, modelled from cold caches" },
    { value: "dram", text: "DRAM bytes", hint: "Traffic below L2, modelled from cold caches" },
    .../** @type {ByteKind[]} */ (["DRAM", "L2", "L1"]).map((level) => ({
        value: level,
        text: level,
        hint: `Bytes that hardware counters measured at ${level}`,
    })),
];

const ROOF_CHOICES = [
    { value: "used", text: "Roofs in use" },
    { value: "all", text: "All roofs" },
];

/** @param {Chart} chart */
function followPointer(chart) {
    followGestures(chart.element, {
        hover(at) {
            const kernel = at && chart.kernelAt(at);
            chart.element.classList.toggle("pointing", Boolean(kernel));
            chart.pickOut(kernel);
        },
        click(at) {
            const kernel = chart.kernelAt(at);
            if (kernel) visit(`#kernel/${kernel.position}`);
        },
        pan: (by) => chart.pan(by),
        zoom: (factor, at) => chart.zoom(factor, at),
        wheelScrolls: () => document.documentElement.scrollHeight > innerHeight,
    });
}

/**
 * @param {Chart} chart
 * @returns {Keys}
 */
function keysOf(chart) {
    const panner = (/** @type {number} */ x, /** @type {number} */ y) => () => chart.pan({ x, y });
    return {
        "+": () => chart.zoom(2 / 3),
        "=": () => chart.zoom(2 / 3),
        "-": () => chart.zoom(3 / 2),
        0: () => chart.reset(),
        ArrowLeft: panner(60, 0),
        ArrowRight: panner(-60, 0),
        ArrowUp: panner(0, 60),
        ArrowDown: panner(0, -60),
    };
}

/**
 * @param {Chart} chart
 * @param {Kernel} kernel
 */
function listItem(chart, kernel) {
    const link = html(
        "a",
        { href: `#kernel/${kernel.position}`, title: kernel.short_name },
        glyph(markOf(kernel)),
        html("span", "", kernel.label),
        html("small", "", percent(kernel.time_share)),
    );
    for (const name of ["pointerenter", "focus"]) link.addEventListener(name, () => chart.pickOut(kernel));
    for (const name of ["pointerleave", "blur"]) link.addEventListener(name, () => chart.pickOut(null));
    return link;
}

/** @param {Chart} chart */
function listed(chart) {
    const { device, matches } = chart.settings;
    const found = [...(matches ?? kernels)].filter((kernel) => kernel.device === device.device);
    return [
        ...found.slice(0, MOST_LISTED).map((kernel) => listItem(chart, kernel)),
        !found.length && html("p", "", "Nothing matches."),
        found.length > MOST_LISTED && html("p", "", `Search to see the other ${count(found.length - MOST_LISTED)}.`),
    ];
}

/** @param {Chart} chart */
function legend(chart) {
    const used = MARKS.filter(({ id }) => kernels.some((kernel) => markOf(kernel) === id));
    return html(
        "div",
        "legend",
        used.map(({ id, meaning }) => html("span", "key", glyph(id), meaning)),
        html("span", "status", chart.status, chart.showAll),
    );
}

/**
 * @param {Device} shown
 * @param {(device: Device) => void} choose
 */
function gpuMenu(shown, choose) {
    const { devices } = data.report;
    const options = devices.map(({ device }) => /** @type {[number, string]} */ ([device, deviceName(device)]));
    const element = menu("GPU", options, shown.device, (gpu) => {
        remember({ gpu });
        choose(devices[Number(gpu)]);
    });
    return devices.length > 1 && element;
}

/**
 * @param {string[]} path the kernel to pick out, if any
 * @returns {View}
 */
export function rooflineView([position]) {
    const { devices } = data.report;
    const pinned = kernels[Number(position)] ?? null;
    const first = devices[kernels.find((kernel) => regionOf(kernel, "unique") && kernel.device !== null)?.device ?? -1];
    if (!first) {
        const explanation = "No launch of this report has both counts and a time. ";
        return { element: empty("No roofline", explanation, html("code", "", "cuprobe roofline"), " records them.") };
    }
    const device = devices[numbersIn("gpu")[0] ?? pinned?.device] ?? first;
    const kinds = BYTE_KINDS.filter(({ value }, i) => i < 3 || kernels.some((kernel) => kernel.intensities[value]));
    const matches = () => searched() && new Set(foundKernels(kernels));
    const chosen = () => ({ bytes: bytes.chosen(), allRoofs: roofs.chosen() === "all" });
    /** @type {import("viewer/parts/widgets.js").Choice<ByteKind>} */
    const bytes = choice("bytes", kinds, () => chart.reset(chosen()));
    /** @type {import("viewer/parts/widgets.js").Choice<string>} */
    const roofs = choice("roofs", ROOF_CHOICES, () => chart.reset(chosen()));
    const chart = new Chart({ device, matches: matches(), ...chosen() }, numbersIn("axes"), pinned);
    const list = html("nav", { class: "kernel-list", "aria-label": "Kernels" }, listed(chart));
    const search = searchBox(
        "Find kernels",
        () => {
            chart.search(matches());
            fill(list, listed(chart));
        },
        () => list.querySelector("a")?.click(),
    );
    const toolbar = html(
        "div",
        "toolbar",
        search,
        gpuMenu(device, (other) => {
            chart.reset({ device: other });
            fill(list, listed(chart));
        }),
        bytes.element,
        roofs.element,
        html("span", "status"),
        zoomButtons(
            (factor) => chart.zoom(factor),
            button("Reset", () => chart.reset()),
        ),
    );
    followPointer(chart);
    const picture = html("section", "card chart", chart.element, legend(chart));
    return { element: html("div", "roofline", toolbar, picture, html("aside", "card", list)), keys: keysOf(chart) };
}
