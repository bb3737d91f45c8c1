// A process's GPU memory. It serves a diff's page too, so it knows no report.
import { html } from "viewer/parts/dom.js";
import { seriesChart } from "viewer/parts/series.js";
import { placeCell, placeLabel } from "viewer/parts/sites.js";
import { Table } from "viewer/parts/table.js";
import { amount, count, percent, plural } from "viewer/parts/units.js";
import { bar, card, factRow, styled, swatch } from "viewer/parts/widgets.js";

const FIRST_ROWS = 12;

/** @param {Figure} size */
export function bytes(size) {
    return amount(size, "B");
}

/**
 * @param {Memory} memory
 * @returns {import("viewer/parts/series.js").Series}
 */
export function memorySeries({ has_tensors, timeline }) {
    return {
        title: has_tensors ? "Tensors" : "Memory",
        outerTitle: "Reserved",
        colour: "dram",
        format: bytes,
        lasts: true,
        readings: timeline.map((step) => ({
            start_ns: step.start_ns,
            value: step.bytes,
            outer: has_tensors ? step.reserved_bytes : null,
        })),
    };
}

/**
 * @param {string} title
 * @param {Memory} memory
 * @param {number} [most] at the top of the chart
 */
export function memoryCard(title, memory, most) {
    const series = memorySeries(memory);
    const reserved = memory.has_tensors ? `, and ${bytes(memory.peak_reserved_bytes)} reserved` : "";
    return card(
        title,
        `At most ${bytes(memory.peak_bytes)} in ${memory.has_tensors ? "tensors" : "allocations"}${reserved}.`,
        series.readings.length > 0 && seriesChart(series, most),
        memory.has_tensors &&
            html("div", "legend", swatch("dram", "in use"), swatch("reserved", "reserved from the driver")),
    );
}

/** @param {Holder[]} held the largest first */
export function holdersTable(held) {
    /** @type {(import("viewer/parts/table.js").Column<Holder> | false)[]} */
    const columns = [
        { title: "Allocated at", style: "name", cell: placeCell, key: placeLabel },
        held.some((row) => row.operator || row.backward) && {
            title: "Operator",
            style: "text",
            cell: (row) => [row.operator, row.backward && html("small", "", " backward")],
        },
        { title: "Bytes", cell: (row) => bytes(row.bytes), key: (row) => row.bytes },
        { title: "%", cell: (row) => html("span", "with-bar", percent(row.share), bar([row.share, "dram"])) },
        { title: "Count", cell: (row) => count(row.count), key: (row) => row.count },
        { title: "Largest", cell: (row) => bytes(row.largest_bytes), key: (row) => row.largest_bytes },
    ];
    return new Table(
        columns.flatMap((column) => column || []),
        held,
        FIRST_ROWS,
    ).element;
}

/** @param {OutOfMemory} failure */
export function outOfMemoryCard(failure) {
    const element = card(
        `Out of memory: ${bytes(failure.bytes)} was asked for`,
        failure.count > 1 && `One of ${plural(failure.count, "refusal")}.`,
        factRow([
            ["At", failure.call_site],
            ["Free", bytes(failure.free_bytes)],
            ["In use", bytes(failure.in_use_bytes)],
            ["Reserved", bytes(failure.reserved_bytes)],
            ["Held by others", bytes(failure.other_bytes)],
        ]),
        failure.held.length > 0 && holdersTable(failure.held),
    );
    return styled("finding", styled("folding", element));
}
