// Sums up the launches in the span of time that the timeline shows.
import { data, kernels } from "viewer/data.js";
import { html, refill } from "viewer/parts/dom.js";
import { Table } from "viewer/parts/table.js";
import { launchCount, time } from "viewer/parts/units.js";
import { kernelCell } from "viewer/parts/verdicts.js";
import { bar } from "viewer/parts/widgets.js";
import { allEvents } from "viewer/timeline/events.js";
import { kernelColour } from "viewer/timeline/kinds.js";
import { LAUNCHES, TIME } from "viewer/views/columns.js";

/** @typedef {{kernel: Kernel, launches: number, time_ns: number}} Sum */
/** @typedef {import("viewer/timeline/paint.js").Scene} Scene */

const SETTLE_MS = 120;
const FIRST_ROWS = 8;

/**
 * A launch at the edge counts with the part of its time that is in view.
 * @param {Interval} window
 * @returns {Sum[]} the longest first
 */
function sumUp({ from, to }) {
    const { kind, start, time: times, lanes } = allEvents();
    const sums = kernels.map((kernel) => ({ kernel, launches: 0, time_ns: 0 }));
    const sumOf = data.timeline.kinds.map((each) => (each.type === "launch" ? sums[each.kernel] : null));
    for (const lane of lanes.filter(({ type }) => type === "stream")) {
        for (let i = lane.first; i < lane.end && start[i] <= to; i++) {
            const sum = sumOf[kind[i]];
            const shown = Math.min(start[i] + (times[i] || 0), to) - Math.max(start[i], from);
            if (!sum || shown < 0 || (!shown && times[i] > 0)) continue;
            sum.launches++;
            sum.time_ns += shown;
        }
    }
    return sums.filter(({ launches }) => launches).sort((a, b) => b.time_ns - a.time_ns);
}

/** @param {Scene} scene */
function describe(scene) {
    const window = scene.measured ?? scene.window;
    const sums = sumUp(window);
    const launches = sums.reduce((all, sum) => all + sum.launches, 0);
    /** @type {import("viewer/parts/table.js").Column<Sum>[]} */
    const columns = [
        { title: "Kernel", style: "name", cell: ({ kernel }) => kernelCell(kernel) },
        LAUNCHES,
        TIME,
        {
            title: "",
            style: "picture",
            cell: (sum) => bar([sum.time_ns / sums[0].time_ns, kernelColour(sum.kernel)]),
        },
    ];
    return [
        html(
            "h2",
            "",
            `${launchCount(launches)} in the ${time(window.to - window.from)} ${scene.measured ? "measured" : "shown"}`,
        ),
        launches > 0 && new Table(columns, sums, FIRST_ROWS).element,
    ];
}

/** @param {Scene} scene */
export function inViewCard(scene) {
    /** @type {Interval | null} */
    let described = null;
    let timer = 0;
    const element = html("section", "card in-view");
    const update = () => {
        if (described !== (scene.measured ?? scene.window)) refill(element, describe(scene));
        described = scene.measured ?? scene.window;
    };
    const updateSoon = () => {
        clearTimeout(timer);
        timer = setTimeout(update, SETTLE_MS);
    };
    return { element, update, updateSoon };
}
