// The Kernels view: every kernel in one table.
import { hasCounts, kernels } from "viewer/data.js";
import { remember, setting } from "viewer/parts/address.js";
import { html } from "viewer/parts/dom.js";
import { Table } from "viewer/parts/table.js";
import { amount, percent, plural, ratio, time } from "viewer/parts/units.js";
import { empty, foundKernels, menu, searchBox } from "viewer/parts/widgets.js";
import {
    LIMITER,
    BYTES,
    FLOPS,
    INT_OPS,
    KERNEL,
    LAUNCHES,
    MEDIAN,
    SAVING,
    SHARE,
    TIME,
    countedColumn,
    figureColumn,
} from "viewer/views/columns.js";

/** @returns {import("viewer/parts/table.js").Column<Kernel>[]} */
function columns() {
    const common = [
        KERNEL,
        LAUNCHES,
        TIME,
        figureColumn("%", "time_share", percent, { hint: "Of all kernels' time" }),
        MEDIAN,
    ];
    if (!hasCounts) {
        return [
            ...common,
            figureColumn("Min", "min_ns", time),
            figureColumn("Max", "max_ns", time),
            figureColumn("Occupancy", "occupancy", percent, { hint: "Theoretical" }),
        ];
    }
    return [
        ...common,
        FLOPS,
        ...(kernels.some((kernel) => kernel.int_ops) ? [INT_OPS] : []),
        BYTES,
        countedColumn("FLOP/B", "intensity", ratio),
        countedColumn("FLOP/s", "flops_per_second", amount),
        LIMITER,
        SHARE,
        SAVING,
    ];
}

/** @returns {View} */
export function kernelsView() {
    if (!kernels.length) return { element: empty("No kernels", "The program launched none.") };
    const table = new Table(columns(), []).sortedByAddress();
    const status = html("span", { class: "status", role: "status" });
    const limiters = [...new Set(kernels.flatMap((kernel) => kernel.limiter_title ?? []))];
    const update = () => {
        const limiter = limiters.find((title) => title === setting("limiter"));
        table.show(foundKernels(kernels).filter((kernel) => !limiter || kernel.limiter_title === limiter));
        status.textContent = plural(table.rows.length, "kernel");
    };
    const search = searchBox("Find kernels", update, () => table.openFirst());
    const options = limiters.map((title) => /** @type {[string, string]} */ ([title, title]));
    const limiterMenu = menu("Limiter", [["", "Any limiter"], ...options], setting("limiter"), (limiter) => {
        remember({ limiter });
        update();
    });
    update();
    return {
        element: html(
            "div",
            "stack",
            html("div", "toolbar", search, limiters.length > 1 && limiterMenu, status),
            html("section", "card flush", table.element),
        ),
    };
}
