// A kernel's page.
import { data, deviceName, hasCounts, kernels } from "viewer/data.js";
import { instructionsCard, limiterCard, loadsCard, waitsCard } from "viewer/kernel/diagnosis.js";
import {
    countersCard,
    memoryCard,
    metricsCard,
    occupancyCard,
    operationsCard,
    shapesCard,
    sharesCard,
} from "viewer/kernel/figures.js";
import { hierarchyCard } from "viewer/kernel/hierarchy.js";
import { launchesCard, sourcesCard } from "viewer/kernel/launches.js";
import { pickOutLine, sourceCard } from "viewer/kernel/source.js";
import { visit } from "viewer/parts/address.js";
import { html } from "viewer/parts/dom.js";
import { estimated } from "viewer/parts/totals.js";
import { amount, count, launchCount, percent, time } from "viewer/parts/units.js";
import { limiterChip, roofName, shareText } from "viewer/parts/verdicts.js";
import { empty, facts, tile } from "viewer/parts/widgets.js";
import { regionOf } from "viewer/roofline/layout.js";
import { allEvents, eventsOf } from "viewer/timeline/events.js";
import { adviceCard } from "viewer/views/advice.js";

/**
 * @param {Kernel} kernel
 * @param {number[]} launches
 */
function links(kernel, launches) {
    const { start, time: times } = allEvents();
    const placed = launches.filter((event) => !Number.isNaN(start[event]));
    const longest = placed.reduce((best, event) => (times[event] > times[best] ? event : best), placed[0]);
    const neighbour = (/** @type {number} */ step, /** @type {string} */ text, /** @type {string} */ label) =>
        html(
            "a",
            {
                href: kernels[kernel.position + step] && `#kernel/${kernel.position + step}`,
                "aria-label": label,
                title: label,
            },
            text,
        );
    return html(
        "div",
        "links",
        regionOf(kernel, "unique") &&
            html("a", { class: "button", href: `#roofline/${kernel.position}` }, "In the roofline"),
        placed.length > 0 && html("a", { class: "button", href: `#timeline/event/${longest}` }, "In the timeline"),
        html("div", "choice", neighbour(-1, "‹", "Previous kernel"), neighbour(1, "›", "Next kernel")),
    );
}

/**
 * @param {Kernel} kernel
 * @param {number[]} launches
 */
function heading(kernel, launches) {
    const rank = `Kernel ${kernel.position + 1} of ${count(kernels.length)} by time`;
    const names = facts([
        ["Name", html("code", "", kernel.name)],
        ["Mangled", html("code", "", kernel.mangled_name)],
        ["Launched at", kernel.call_site && html("code", "", kernel.call_site)],
        ["Code hash", kernel.code_hash && html("code", "", kernel.code_hash)],
    ]);
    return html(
        "header",
        "heading",
        html("div", "title-row", html("h1", "", kernel.short_name), links(kernel, launches)),
        html("details", "", html("summary", "", `${rank} · ${deviceName(kernel.device)} · full name`), names),
    );
}

/** @param {Kernel} kernel */
function tiles(kernel) {
    const rates = [
        kernel.ops_per_second ? amount(kernel.ops_per_second, kernel.int_ops ? "OP/s" : "FLOP/s") : null,
        kernel.unique_bytes_per_second === null ? null : amount(kernel.unique_bytes_per_second, "B/s"),
    ].flatMap((rate) => (rate ? estimated(kernel, rate) : []));
    return html(
        "div",
        "tiles",
        tile("Time", time(kernel.time_ns), `${percent(kernel.time_share)} of the kernel time`),
        tile("Median launch", time(kernel.median_ns), `of ${launchCount(kernel.launches)}`),
        rates.length > 0 && tile("Rate", rates[0], rates[1] && `and ${rates[1]}`),
        kernel.roof &&
            tile(
                `Of the ${roofName(kernel.roof)} roof`,
                shareText(kernel),
                kernel.limiter ? "its nearest" : html("span", "key", "Bound:", limiterChip(kernel)),
            ),
        kernel.best_saving_ns !== null &&
            tile(
                "Could save",
                estimated(kernel, time(kernel.best_saving_ns)),
                kernel.partly_counted ? "in the launches that were counted" : "at its roof, or by its advice",
            ),
    );
}

/**
 * @param {string[]} path its position, and perhaps "line" and the position of that
 * @returns {View}
 */
export function kernelView([position, , line]) {
    const kernel = kernels[Number(position)];
    if (!kernel) return { element: empty("No such kernel", html("a", { href: "#kernels" }, "See them all")) };
    const launches = eventsOf((kind) => kind.type === "launch" && kind.kernel === kernel.position);
    const counted = kernel.counted_launches > 0;
    const waits = waitsCard(kernel);
    const element = html(
        "div",
        "stack",
        heading(kernel, launches),
        tiles(kernel),
        limiterCard(kernel),
        data.report.advice
            .filter((advice) => advice.kernel === kernel.position)
            .map((advice) => adviceCard([advice], kernel)),
        html("div", "pairs", loadsCard(kernel) ?? sharesCard(kernel), waits || occupancyCard(kernel)),
        hierarchyCard(kernel),
        sourceCard(kernel),
        html(
            "div",
            "pairs",
            counted && operationsCard(kernel),
            instructionsCard(kernel),
            counted && memoryCard(kernel),
            waits && occupancyCard(kernel),
            countersCard(kernel),
        ),
        launchesCard(kernel, launches),
        shapesCard(kernel),
        counted && metricsCard(kernel),
        sourcesCard(launches, hasCounts || data.report.run.mode === "roofline"),
    );
    const goer = (/** @type {number} */ step) => () => {
        if (kernels[kernel.position + step]) visit(`#kernel/${kernel.position + step}`);
    };
    return { element, keys: { "[": goer(-1), "]": goer(1) }, start: () => pickOutLine(element, line) };
}
