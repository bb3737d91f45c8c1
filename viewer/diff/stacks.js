// The stacks and the lines of the program on both sides.
import { signedTime, wonAndLost } from "viewer/diff/changes.js";
import { data, diff } from "viewer/diff/data.js";
import { html } from "viewer/parts/dom.js";
import { placeCell, placeLabel } from "viewer/parts/sites.js";
import { Table } from "viewer/parts/table.js";
import { time } from "viewer/parts/units.js";
import { card, facts, searched, styled } from "viewer/parts/widgets.js";
import { flameGraph } from "viewer/stacks/flame.js";

/** @typedef {Diff["sites"][0]} Pair */

/** A frame whose time moved by less than this factor keeps a neutral colour. */
const LEAST_FACTOR = 1.1;

/** @type {import("viewer/stacks/flame.js").Look} */
const LOOK = {
    colourOf: ({ time_ns, before_ns }) =>
        time_ns > LEAST_FACTOR * before_ns ? "compute" : before_ns > LEAST_FACTOR * time_ns ? "dram" : "pause",
    addressOf: () => null,
    describe: ({ node, time_ns, before_ns }) => [
        html("strong", "", node.name),
        facts([
            ["Before", time(before_ns)],
            ["After", time(time_ns)],
            ["Change", signedTime(time_ns - before_ns)],
        ]),
    ],
    legend: [
        ["compute", "more time, by over 10%"],
        ["dram", "less time"],
        ["pause", "about the same"],
    ],
    widthIs: "the GPU time of both runs",
};

/** @param {Pair} pair */
function placeOf({ before, after }) {
    return /** @type {DiffSite} */ (after ?? before);
}

/** @param {Pair} pair */
function pairCell(pair) {
    const was = pair.before && placeLabel(pair.before);
    return [placeCell(placeOf(pair)), was && was !== placeLabel(placeOf(pair)) && html("small", "", ` (was ${was})`)];
}

/**
 * @param {Pair} pair
 * @param {"time_ns" | "idle_ns"} field
 */
function gained({ before, after }, field) {
    return (after?.[field] ?? 0) - (before?.[field] ?? 0);
}

/**
 * @param {string} title
 * @param {"time_ns" | "idle_ns"} field
 * @returns {import("viewer/parts/table.js").Column<Pair>}
 */
function bothTimes(title, field) {
    return {
        title,
        style: "text",
        cell: ({ before, after }) =>
            Boolean(before?.[field] || after?.[field]) && `${time(before?.[field])} → ${time(after?.[field])}`,
        key: (pair) => gained(pair, field),
    };
}

/** @returns {View} */
export function stacksView() {
    const inAll = (/** @type {Pair} */ pair) => gained(pair, "time_ns") + gained(pair, "idle_ns");
    /** @type {import("viewer/parts/table.js").Column<Pair>[]} */
    const columns = [
        { title: "Line", style: "name", cell: pairCell },
        bothTimes("GPU time", "time_ns"),
        bothTimes("GPU idle", "idle_ns"),
        { title: "Change", cell: (pair) => signedTime(inAll(pair)), key: inAll },
        wonAndLost(diff.sites, inAll),
    ];
    const table = new Table(columns, []).sortedByAddress();
    const textOf = (/** @type {Place} */ place) => `${placeLabel(place)} ${place.function} ${place.source}`;
    const update = (matches = searched()) =>
        table.show(diff.sites.filter((pair) => matches?.(textOf(placeOf(pair))) ?? true));
    const { elements, keys } = flameGraph(data.flame, LOOK, update);
    update();
    return {
        element: html("div", "stack", elements, styled("folding", card("Lines of the program", null, table.element))),
        keys,
    };
}
