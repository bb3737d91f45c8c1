// The Timeline view: a map of the whole run, the lanes, and the selected event.
import { data, kernels } from "viewer/data.js";
import { numbersIn, remember } from "viewer/parts/address.js";
import { fill, html, keepDrawn, refill } from "viewer/parts/dom.js";
import { clamp } from "viewer/parts/numbers.js";
import { launchCount, plural } from "viewer/parts/units.js";
import { button, choice, empty, facts, searchBox, searched, swatch, zoomButtons } from "viewer/parts/widgets.js";
import { eventPanel, measurePanel } from "viewer/timeline/details.js";
import { allEvents, eventsOf, extent, once } from "viewer/timeline/events.js";
import { gapsCard, longestPieceOf } from "viewer/timeline/gaps.js";
import { inViewCard } from "viewer/timeline/in_view.js";
import { followLanes, timelineKeys } from "viewer/timeline/input.js";
import { kernelColours, kindColours, nameOf } from "viewer/timeline/kinds.js";
import { followMap, keepMapDrawn } from "viewer/timeline/map.js";
import { Navigator } from "viewer/timeline/navigator.js";
import { RULER_HEIGHT, paintTimeline } from "viewer/timeline/paint.js";
import { ROW_HEIGHT, placeOf } from "viewer/timeline/rows.js";

const DRAG_CHOICES = [
    { value: "pan", text: "Pan", hint: "Dragging moves the lanes" },
    { value: "measure", text: "Measure", hint: "Dragging measures a span, as it does with Shift or on the ruler" },
];
/** @type {[colour: string, meaning: string][]} */
const OTHER_COLOURS = [
    ["transfer", "copy or memset"],
    ["idle", "GPU idle"],
    ["call", "CUDA call"],
    ["wait", "waiting for the GPU"],
    ["range", "NVTX range"],
];

/** Accounts for every event, so that none goes missing unsaid. */
const census = once(() => {
    const { kind, lanes } = allEvents();
    const counts = { launch: 0, transfer: 0, call: 0, range: 0, pause: 0, idle: 0 };
    const sizes = new Uint32Array(data.timeline.kinds.length);
    for (let i = 0; i < kind.length; i++) sizes[kind[i]]++;
    data.timeline.kinds.forEach(({ type }, i) => {
        counts[type] += sizes[i];
    });
    const unplaced = lanes.find(({ type }) => type === "unplaced")?.count;
    return [
        launchCount(counts.launch),
        plural(counts.transfer, "copy or memset", "copies and memsets"),
        plural(counts.call, "call"),
        plural(counts.range, "range"),
        ...(unplaced ? [`${plural(unplaced, "has", "have")} no start to draw`] : []),
    ].join(" · ");
});

/**
 * @param {Navigator} navigator
 * @param {HTMLElement} dragChoice
 */
function toolbar(navigator, dragChoice) {
    const status = html("span", { class: "status", role: "status" });
    const find = () => {
        const matches = searched();
        const wanted = (/** @type {Kind} */ kind) =>
            Boolean(matches?.(nameOf(kind)) || (kind.type === "launch" && matches?.(kernels[kind.kernel].name)));
        navigator.matches = matches && data.timeline.kinds.map(wanted);
        fill(
            status,
            matches ? `${plural(eventsOf(wanted).length, "match", "matches")}; Enter goes to the next` : census(),
        );
    };
    const search = searchBox(
        "Find events",
        () => {
            find();
            navigator.changed(false);
        },
        () => navigator.nextMatch(),
    );
    find();
    return html(
        "div",
        "toolbar",
        search,
        status,
        dragChoice,
        zoomButtons(
            (factor) => navigator.zoom(factor),
            button("Whole run", () => navigator.show(navigator.whole)),
        ),
    );
}

function hints() {
    return [
        html("h2", "", "Nothing selected"),
        facts([
            ["Click", "Select an event, and link a call with its work on the GPU"],
            ["Drag", "Pan the lanes, or pick a span on the map above them"],
            ["Shift + drag", "Measure a span; so does dragging on the ruler"],
            ["Ctrl + wheel", "Zoom; so do W and S, and a double click"],
            ["Arrow keys", "Step from event to event"],
        ]),
    ];
}

function legend() {
    const used = new Set(kindColours());
    return html(
        "div",
        "legend",
        [...kernelColours(), ...OTHER_COLOURS.filter(([colour]) => used.has(colour))].map((key) => swatch(...key)),
        used.has("pause") && swatch("hatched", "paused by cuprobe, so not idle"),
    );
}

/**
 * @param {HTMLElement} scroller
 * @param {number} top of a row
 */
function scrollToRow(scroller, top) {
    scroller.scrollTop = clamp(scroller.scrollTop, top + ROW_HEIGHT + RULER_HEIGHT - scroller.clientHeight, top);
}

/**
 * @param {Navigator} navigator
 * @param {string[]} path "event" and its number, "idle" and that of a cause, or "span" and two times
 */
function followAddress(navigator, [what, first, second]) {
    const isPlaced = (/** @type {number} */ event) => Number.isFinite(allEvents().start[event]);
    const span = { from: Number(first), to: Number(second) };
    const [selected] = numbersIn("event");
    const [from, to] = numbersIn("measure");
    navigator.measure({ from, to });
    if (isPlaced(selected)) navigator.select(selected);
    const event = what === "idle" ? longestPieceOf(data.report.idle[Number(first)]) : Number(first);
    if (what !== "span" && event !== undefined && isPlaced(event)) navigator.goTo(event);
    if (what === "span" && span.to > span.from && Number.isFinite(span.to - span.from)) navigator.show(span);
}

/** @param {Navigator} navigator */
function writeAddress({ window, whole, selected, measured }) {
    const isWhole = window.to - window.from >= whole.to - whole.from;
    remember(
        { event: selected, measure: measured && [measured.from, measured.to] },
        isWhole ? [] : ["span", Math.round(window.from), Math.round(window.to)],
    );
}

/** @param {Navigator} navigator */
function describeChoice(navigator) {
    const { selected, linked, measured } = navigator;
    const parts = [
        ...(measured ? [...measurePanel(measured), button("Clear", () => navigator.measure(null), "link")] : []),
        ...(selected === null ? [] : eventPanel(selected, linked, (event) => navigator.select(event))),
    ];
    return parts.length ? parts : hints();
}

/**
 * @param {string[]} path
 * @returns {View}
 */
export function timelineView(path) {
    if (!Number.isFinite(extent().from)) {
        return { element: empty("Nothing to draw", "No event of this report has a start time.") };
    }
    const canvas = html("canvas", { role: "img", "aria-label": "Timeline. The arrow keys step through its events." });
    const map = html("canvas", { class: "map", role: "img", "aria-label": "The GPUs' activity over the whole run" });
    const scroller = html("div", { class: "lanes", tabindex: 0 });
    const panel = html("section", { class: "card event", "aria-live": "polite" });
    let hasStarted = false;
    const navigator = new Navigator((choiceChanged) => {
        drawLanes();
        drawMap();
        inView.updateSoon();
        if (hasStarted) writeAddress(navigator);
        if (!choiceChanged) return;
        refill(panel, describeChoice(navigator));
        if (navigator.selected !== null) scrollToRow(scroller, placeOf(navigator.rows, navigator.selected).row.top);
    });
    const inView = inViewCard(navigator);
    const drawMap = keepMapDrawn(map, navigator);
    const drawLanes = keepDrawn(scroller, () => {
        navigator.scroll = scroller.scrollTop;
        canvas.style.height = `${scroller.clientHeight}px`;
        paintTimeline(canvas, navigator);
    });
    const height = navigator.bands.reduce((sum, band) => sum + band.height, RULER_HEIGHT);
    const drag = choice("drag", DRAG_CHOICES, () => scroller.focus());
    fill(scroller, html("div", { style: `height: ${height}px` }, canvas)).addEventListener("scroll", drawLanes);
    followMap(map, navigator);
    followLanes(canvas, scroller, navigator, () => drag.chosen() === "measure");
    const element = html(
        "div",
        "timeline",
        toolbar(navigator, drag.element),
        html("section", "card chart", map, scroller, legend()),
        html("div", "panels", panel, gapsCard(navigator), inView.element),
    );
    const start = () => {
        followAddress(navigator, path);
        inView.update();
        hasStarted = true;
    };
    return { element, start, keys: timelineKeys(navigator) };
}
