// The Memory view: what a process held on a GPU over time, and at its peak.
import { data, deviceName } from "viewer/data.js";
import { holdersTable, memoryCard, outOfMemoryCard } from "viewer/gauges/memory.js";
import { html } from "viewer/parts/dom.js";
import { card, styled } from "viewer/parts/widgets.js";

const AROUND_PEAK_NS = 2e6;

/** @param {Memory} memory */
function ownerOf({ pid, rank, device }) {
    const process = rank === null ? `process ${pid ?? "?"}` : `rank ${rank}`;
    return data.report.processes.length > 1 ? `${deviceName(device)}, ${process}` : deviceName(device);
}

/**
 * @param {string[]} path which process and GPU
 * @returns {View}
 */
export function memoryView([position]) {
    const all = data.report.memory;
    const memory = all[Number(position)] ?? all.find((each) => each.out_of_memory) ?? all[0];
    const peak = memory.peak_ns ?? 0;
    const others = all.map((each, i) =>
        html("a", { class: "button", href: `#memory/${i}`, "aria-current": String(each === memory) }, ownerOf(each)),
    );
    const held = card(
        "Held at the peak",
        html(
            "a",
            { href: `#timeline/span/${peak - AROUND_PEAK_NS}/${peak + AROUND_PEAK_NS}` },
            "The peak in the timeline",
        ),
        holdersTable(memory.held),
    );
    return {
        element: html(
            "div",
            "stack",
            all.length > 1 && html("nav", { class: "links", "aria-label": "Processes and GPUs" }, others),
            memory.out_of_memory && outOfMemoryCard(memory.out_of_memory),
            memoryCard(ownerOf(memory), memory),
            memory.held.length > 0 && styled("folding", held),
        ),
    };
}
