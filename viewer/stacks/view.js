// The Stacks view: GPU time by call stack, and by line of the program.
import { data, kernels } from "viewer/data.js";
import { html } from "viewer/parts/dom.js";
import { placeCell, placeLabel } from "viewer/parts/sites.js";
import { Table } from "viewer/parts/table.js";
import { count, percent, time } from "viewer/parts/units.js";
import { card, facts, searched, styled } from "viewer/parts/widgets.js";
import { flameGraph } from "viewer/stacks/flame.js";
import { kernelColour, kernelColours } from "viewer/timeline/kinds.js";
import { figureColumn } from "viewer/views/columns.js";

const FIRST_ROWS = 30;

/** @type {Record<FlameNode["kind"], string>} */
const COLOURS = {
    root: "pause",
    framework: "pause",
    own: "call",
    library: "pause",
    module: "range",
    operator: "wait",
    kernel: "none",
    transfer: "transfer",
};

/** @returns {import("viewer/stacks/flame.js").Look} */
function look() {
    return {
        colourOf: ({ node }) => (node.kernel === null ? COLOURS[node.kind] : kernelColour(kernels[node.kernel])),
        addressOf: ({ node }) => (node.kernel === null ? null : `#kernel/${node.kernel}`),
        describe: ({ node, time_ns }) => [
            html("strong", "", node.name),
            facts([
                ["GPU time", `${time(time_ns)}, or ${percent(time_ns / data.flame[0].time_ns)}`],
                ["Limiter", node.kernel !== null && kernels[node.kernel].limiter_title],
            ]),
            node.source && html("code", "", node.source),
        ],
        legend: [
            ["call", "your code"],
            ["pause", "a library"],
            ["range", "module"],
            ["wait", "operator"],
            ...kernelColours(),
            ["transfer", "copy or memset"],
        ],
        widthIs: "GPU time",
    };
}

/** @param {Site} site */
function siteCell(site) {
    const shapes = site.shapes?.replace(/^(.{80}).+/s, "$1…") ?? "";
    const parts = [site.module, site.operator && `${site.operator} ${shapes}`, site.main_kernel];
    return [placeCell(site), html("small", "beneath", parts.filter(Boolean).join(" · "))];
}

/** @returns {import("viewer/parts/table.js").Column<Site>[]} */
function columns() {
    const { sites } = data.report;
    const unlessZero = (/** @type {(figure: Figure) => string} */ format) => (/** @type {Figure} */ figure) =>
        figure === 0 ? "" : format(figure);
    const backward = figureColumn("Backward", "backward_ns", unlessZero(time), { hint: "Its part of the GPU time" });
    return [
        { title: "Line", style: "name", cell: siteCell, key: placeLabel },
        figureColumn("GPU time", "time_ns", unlessZero(time)),
        figureColumn("%", "time_share", unlessZero(percent)),
        ...(sites.some((site) => site.backward_ns) ? [backward] : []),
        figureColumn("Launches", "launches", unlessZero(count)),
        figureColumn("Copies", "transfers", unlessZero(count)),
        figureColumn("Waits", "waits", unlessZero(count), { hint: "Calls that waited for the GPU" }),
        figureColumn("GPU idle", "idle_ns", unlessZero(time), { hint: "The GPU's idle time that is put down to it" }),
    ];
}

/** @returns {View} */
export function stacksView() {
    const table = new Table(columns(), [], FIRST_ROWS).sortedByAddress();
    const update = (matches = searched()) =>
        table.show(
            data.report.sites.filter(
                (site) =>
                    matches?.(
                        [
                            placeLabel(site),
                            site.function,
                            site.source,
                            site.module,
                            site.operator,
                            site.main_kernel,
                        ].join(" "),
                    ) ?? true,
            ),
        );
    const { elements, keys } = flameGraph(data.flame, look(), update);
    const lines = card("Lines of the program", "Under each stands what took most of its GPU time.", table.element);
    update();
    return { element: html("div", "stack", elements, styled("folding", lines)), keys };
}
