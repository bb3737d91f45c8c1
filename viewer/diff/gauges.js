// Memory and power, side by side.
import { data } from "viewer/diff/data.js";
import { holdersTable, memoryCard, memorySeries, outOfMemoryCard } from "viewer/gauges/memory.js";
import { powerCard } from "viewer/gauges/power.js";
import { html } from "viewer/parts/dom.js";
import { greatest } from "viewer/parts/numbers.js";
import { highest } from "viewer/parts/series.js";
import { card, empty } from "viewer/parts/widgets.js";

const SIDES = [
    { title: "Before", ...data.before },
    { title: "After", ...data.after },
];

export const hasGauges = SIDES.some(({ memory, power }) => memory.length || power.length);

/**
 * Its memory is that of the process and GPU with the highest peak.
 * @param {(typeof SIDES)[0]} side
 * @param {number} most
 */
function column({ title, gpus, memory: [memory], power }, most) {
    const cards = [
        memory && memoryCard(`${title}: memory`, memory, most),
        ...power.map((gpu) => powerCard(`${title}: power and clock${gpus > 1 ? ` of GPU ${gpu.device}` : ""}`, gpu)),
        memory?.out_of_memory && outOfMemoryCard(memory.out_of_memory),
        memory?.held.length > 0 && card(`${title}: held at the peak`, null, holdersTable(memory.held)),
    ];
    return html("div", "column", cards.some(Boolean) ? cards : empty(title, "That report has no such readings."));
}

/** @returns {View} */
export function gaugesView() {
    const most = greatest(SIDES.map(({ memory: [memory] }) => memory && highest(memorySeries(memory))));
    return {
        element: html(
            "div",
            "stack",
            html(
                "div",
                "pairs",
                SIDES.map((side) => column(side, most)),
            ),
        ),
    };
}
