// A kernel's launches: the time of each, their spread, and how their numbers were got.
import { visit } from "viewer/parts/address.js";
import { freshSheet, paintBox, paintText } from "viewer/parts/canvas.js";
import { html, keepDrawn, pointIn } from "viewer/parts/dom.js";
import { along, clamp, greatest, logTicks, multiples, roundStep } from "viewer/parts/numbers.js";
import { hideTooltip, showTooltip } from "viewer/parts/tooltip.js";
import { count, exactTime, time } from "viewer/parts/units.js";
import { COUNTS_SOURCES, TIME_SOURCES } from "viewer/parts/verdicts.js";
import { bar, card, swatch } from "viewer/parts/widgets.js";
import { eventSummary } from "viewer/timeline/details.js";
import { allEvents, kindOf } from "viewer/timeline/events.js";

const LEFT = 58;
const TOP = 8;
const BOTTOM = 22;
const HISTOGRAM = 84;
const FEWEST_FOR_HISTOGRAM = 20;
const TICK_SPACING = 18;
const BIN_PIXELS = 5;
const PICK_PIXELS = 12;
/** Times that lie further apart than this get a logarithmic axis. */
const WIDEST_LINEAR = 30;
const DISTURBED = " Counting disturbed the square ones, so these figures use an equal launch's time, if any.";

/** @param {number} event */
function launchKind(event) {
    return /** @type {LaunchKind} */ (kindOf(event));
}

/**
 * @param {number[]} timed
 * @param {number} height
 */
function timeAxis(timed, height) {
    const { time: times } = allEvents();
    const least = Math.max(
        1,
        timed.reduce((ns, event) => Math.min(ns, times[event]), Infinity),
    );
    const most = timed.reduce((ns, event) => Math.max(ns, times[event]), 1);
    const margin = Math.max((most - least) / 10, most / 50, 1);
    const isLog = most / least > WIDEST_LINEAR;
    const axis = isLog
        ? { from: Math.log10(least / 1.4), to: Math.log10(most * 1.4) }
        : { from: Math.max(0, least - margin), to: most + margin };
    return {
        ticks: isLog ? logTicks(axis, height, TICK_SPACING) : multiples(axis, roundStep((axis.to - axis.from) / 6)),
        yOf: (/** @type {number} */ ns) =>
            height - BOTTOM - (height - BOTTOM - TOP) * along(axis, isLog ? Math.log10(ns || 1) : ns),
    };
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {number[]} timed
 */
function geometry(canvas, timed) {
    const right = canvas.clientWidth - (timed.length < FEWEST_FOR_HISTOGRAM ? 0 : HISTOGRAM + 12);
    return {
        ...timeAxis(timed, canvas.clientHeight),
        right,
        xOf: (/** @type {number} */ position) => LEFT + ((right - LEFT) * (position + 0.5)) / timed.length,
    };
}

/**
 * @param {import("viewer/parts/canvas.js").Sheet} sheet
 * @param {ReturnType<typeof geometry>} place
 * @param {number[]} timed
 */
function paintDots(sheet, { xOf, yOf }, timed) {
    const { time: times } = allEvents();
    const size = clamp(60 / Math.sqrt(timed.length), 2, 7);
    const taken = new Set();
    timed.forEach((event, position) => {
        const x = Math.round(xOf(position));
        const y = Math.round(yOf(times[event]));
        const source = launchKind(event).time_source;
        const isUsual = source === "undisturbed";
        const pixel = 2 * (x * sheet.height + y) + Number(isUsual);
        if (taken.has(pixel)) return;
        taken.add(pixel);
        sheet.pen.fillStyle = sheet.pen.strokeStyle = sheet.colour(TIME_SOURCES[source]?.colour ?? "none");
        sheet.pen.beginPath();
        if (isUsual) sheet.pen.arc(x, y, size / 2, 0, 2 * Math.PI);
        else sheet.pen.strokeRect(x - size / 2 - 1, y - size / 2 - 1, size + 2, size + 2);
        sheet.pen.fill();
    });
}

/**
 * @param {import("viewer/parts/canvas.js").Sheet} sheet
 * @param {ReturnType<typeof geometry>} place
 * @param {number[]} timed
 */
function paintHistogram(sheet, { yOf }, timed) {
    const { time: times } = allEvents();
    const left = sheet.width - HISTOGRAM;
    const bins = Array.from({ length: Math.ceil(sheet.height / BIN_PIXELS) }, () => 0);
    for (const event of timed) bins[Math.floor(yOf(times[event]) / BIN_PIXELS)]++;
    const fullest = greatest(bins);
    bins.forEach(
        (launches, bin) =>
            launches &&
            paintBox(
                sheet,
                "accent",
                left,
                bin * BIN_PIXELS,
                Math.max(1, (HISTOGRAM * launches) / fullest),
                BIN_PIXELS - 1,
            ),
    );
    paintBox(sheet, "strong-line", left - 1, TOP, 1, sheet.height - TOP - BOTTOM);
    paintText(sheet, "faint", "spread", { x: left, y: sheet.height - 8 });
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {number[]} timed
 */
function paint(canvas, timed) {
    const sheet = freshSheet(canvas);
    const place = geometry(canvas, timed);
    for (const tick of place.ticks) {
        paintBox(sheet, "grid", LEFT, Math.round(place.yOf(tick)), sheet.width - LEFT, 1);
        paintText(sheet, "faint", exactTime(tick), { x: LEFT - 8, y: place.yOf(tick) }, "right");
    }
    paintText(sheet, "faint", "launches, in order", { x: (LEFT + place.right) / 2, y: sheet.height - 8 }, "center");
    paintDots(sheet, place, timed);
    if (timed.length >= FEWEST_FOR_HISTOGRAM) paintHistogram(sheet, place, timed);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {number[]} timed
 */
function follow(canvas, timed) {
    const launchAt = (/** @type {MouseEvent} */ pointer) => {
        const { xOf, yOf } = geometry(canvas, timed);
        const { x, y } = pointIn(canvas, pointer);
        const { time: times } = allEvents();
        let best = null;
        let least = PICK_PIXELS;
        for (let position = 0; position < timed.length; position++) {
            const across = xOf(position) - x;
            const distance = Math.abs(across) < least ? Math.hypot(across, yOf(times[timed[position]]) - y) : least;
            if (distance < least) [best, least] = [timed[position], distance];
        }
        return best;
    };
    canvas.addEventListener("pointermove", (pointer) => {
        const event = launchAt(pointer);
        canvas.classList.toggle("pointing", event !== null);
        if (event === null) hideTooltip();
        else showTooltip(canvas, pointIn(canvas, pointer), ...eventSummary(event));
    });
    canvas.addEventListener("pointerleave", hideTooltip);
    canvas.addEventListener("click", (pointer) => {
        const event = launchAt(pointer);
        if (event !== null) visit(`#timeline/event/${event}`);
    });
}

/**
 * The arrows step through the launches, and Enter goes to one.
 * @param {HTMLCanvasElement} canvas
 * @param {number[]} timed
 */
function followKeys(canvas, timed) {
    let position = -1;
    canvas.addEventListener("blur", hideTooltip);
    canvas.addEventListener("keydown", (event) => {
        const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
        if (event.key === "Enter") visit(`#timeline/event/${timed[Math.max(position, 0)]}`);
        if (!step || event.altKey) return;
        event.preventDefault();
        position = clamp(position + step, 0, timed.length - 1);
        const { xOf, yOf } = geometry(canvas, timed);
        const at = { x: xOf(position), y: yOf(allEvents().time[timed[position]]) };
        showTooltip(canvas, at, ...eventSummary(timed[position]));
    });
}

/**
 * @param {Kernel} kernel
 * @param {number[]} launches
 */
export function launchesCard(kernel, launches) {
    const { start, time: times } = allEvents();
    const timed = launches.filter((event) => times[event] >= 0).sort((a, b) => (start[a] || 0) - (start[b] || 0));
    if (timed.length < 2) return null;
    const spread = `From ${time(kernel.min_ns)} to ${time(kernel.max_ns)}, with a median of ${time(kernel.median_ns)}.`;
    const canvas = html("canvas", {
        class: "launches",
        tabindex: 0,
        role: "img",
        "aria-label": `The time of each launch. ${spread}`,
    });
    const disturbed = timed.some((event) => launchKind(event).time_source !== "undisturbed");
    keepDrawn(canvas, () => paint(canvas, timed));
    follow(canvas, timed);
    followKeys(canvas, timed);
    return card("Launches", `${spread} Click one to see it in the timeline.${disturbed ? DISTURBED : ""}`, canvas);
}

/**
 * @param {string} title
 * @param {import("viewer/parts/verdicts.js").Sources} sources
 * @param {[source: string, reason: string | null, launches: number][]} groups
 */
function sourceList(title, sources, groups) {
    /** @type {Map<string, import("viewer/parts/verdicts.js").Sources[""] & {launches: number}>} */
    const rows = new Map();
    let all = 0;
    for (const [source, reason, launches] of groups) {
        const known = sources[source] ?? { name: source, meaning: "", colour: "none" };
        const key = `${source} ${reason}`;
        rows.set(key, {
            ...known,
            meaning: reason ?? known.meaning,
            launches: launches + (rows.get(key)?.launches ?? 0),
        });
        all += launches;
    }
    const sorted = [...rows.values()].sort((a, b) => b.launches - a.launches);
    return html(
        "div",
        "sources",
        html("h3", "", title),
        bar(...sorted.map((row) => /** @type {[number, string]} */ ([row.launches / all, row.colour]))),
        html(
            "ul",
            "",
            sorted.map((row) =>
                html(
                    "li",
                    "",
                    swatch(row.colour, `${count(row.launches)} ${row.name}`),
                    html("small", "", row.meaning),
                ),
            ),
        ),
    );
}

/**
 * @param {number[]} launches
 * @param {boolean} withCounts
 */
export function sourcesCard(launches, withCounts) {
    /** @type {Map<LaunchKind, number>} */
    const sizes = new Map();
    for (const kind of launches.map(launchKind)) sizes.set(kind, (sizes.get(kind) ?? 0) + 1);
    return card(
        "How these numbers were got",
        null,
        html(
            "div",
            "pairs",
            sourceList(
                "Times",
                TIME_SOURCES,
                [...sizes].map(([kind, size]) => [kind.time_source, null, size]),
            ),
            withCounts &&
                sourceList(
                    "Counts",
                    COUNTS_SOURCES,
                    [...sizes].map(([kind, size]) => [kind.counts_source, kind.reason, size]),
                ),
        ),
    );
}
