// The list of the stretches in which a GPU was idle.
import { data } from "viewer/data.js";
import { html } from "viewer/parts/dom.js";
import { Table } from "viewer/parts/table.js";
import { exactTime, time } from "viewer/parts/units.js";
import { button, card, styled } from "viewer/parts/widgets.js";
import { allEvents, kindOf, once } from "viewer/timeline/events.js";
import { nameOf } from "viewer/timeline/kinds.js";

const FIRST_ROWS = 20;

/**
 * @param {number} gap
 * @returns {Idle}
 */
export function causeOf(gap) {
    return data.report.idle[/** @type {IdleKind} */ (kindOf(gap)).row];
}

/** The events, the longest first, without cuprobe's own pauses. */
export const longestGaps = once(() => {
    const { lanes, time: times } = allEvents();
    return lanes
        .filter(({ type }) => type === "idle")
        .flatMap(({ first, count }) => Array.from({ length: count }, (_, i) => first + i))
        .filter((gap) => causeOf(gap).cause !== "cuprobe")
        .sort((a, b) => times[b] - times[a]);
});

/** @param {import("viewer/timeline/navigator.js").Navigator} navigator */
export function gapsCard(navigator) {
    const { start, time: times } = allEvents();
    const gpuOf = (/** @type {number} */ gap) =>
        data.report.devices.length > 1 && html("small", "", ` GPU ${causeOf(gap).device}`);
    /** @type {import("viewer/parts/table.js").Column<number>[]} */
    const columns = [
        {
            title: "Cause",
            style: "name",
            cell: (gap) => [button(nameOf(kindOf(gap)), () => navigator.goTo(gap), "link"), gpuOf(gap)],
        },
        { title: "Length", cell: (gap) => time(times[gap]) },
        { title: "Start", cell: (gap) => exactTime(Number(start[gap].toPrecision(5))) },
    ];
    const table = new Table(columns, longestGaps(), FIRST_ROWS);
    return longestGaps().length > 0 && styled("gaps", card("The longest idle gaps", null, table.element));
}
