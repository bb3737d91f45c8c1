// The first view of a comparison: what changed, why, and the kernels.
import { signedPercent, signedTime, wonAndLost } from "viewer/diff/changes.js";
import { diff } from "viewer/diff/data.js";
import { gainedNs, kernelsTable } from "viewer/diff/kernels.js";
import { html } from "viewer/parts/dom.js";
import { Table } from "viewer/parts/table.js";
import { count, percent, prose, time } from "viewer/parts/units.js";
import { answerCard, card, facts, styled, tile } from "viewer/parts/widgets.js";

function heading() {
    const limit = `${Number((100 * diff.threshold).toPrecision(6))}% and the noise`;
    const side = (/** @type {DiffReport} */ { file, command, gpu }) => [
        html("code", "", file),
        html(
            "small",
            "",
            [command, gpu].flatMap((part) => (part ? ` · ${part}` : [])),
        ),
    ];
    const title =
        diff.total.time_change === null
            ? "The times cannot be compared, as a report has none"
            : diff.regressed
              ? `Slower beyond ${limit}`
              : `No regression beyond ${limit}`;
    return html(
        "header",
        "heading",
        html("h1", "", title),
        facts([
            ["Before", side(diff.before)],
            ["After", side(diff.after)],
        ]),
    );
}

/** @param {BothTimes} times */
function gained({ before_ns, after_ns }) {
    return (after_ns ?? 0) - (before_ns ?? 0);
}

/** @param {BothTimes} times */
function fromTo({ before_ns, after_ns }) {
    return `${time(before_ns)} → ${time(after_ns)}`;
}

const idleCauses = diff.idle
    .filter(({ cause }) => cause !== "cuprobe")
    .sort((a, b) => Math.abs(gained(b)) - Math.abs(gained(a)));

function answers() {
    const [kernel] = diff.kernels
        .filter(({ change }) => change !== "same" && change !== "unknown")
        .sort((a, b) => Math.abs(gainedNs(b)) - Math.abs(gainedNs(a)));
    const [idle] = idleCauses;
    const link =
        kernel && html("a", { href: `#diff?${new URLSearchParams({ find: kernel.short_name })}` }, kernel.short_name);
    return answerCard([
        [
            "In the kernels",
            kernel
                ? [link, ` changed most, by ${signedTime(gainedNs(kernel))}. `, prose(kernel.cause ?? "")]
                : ["None changed beyond its noise."],
        ],
        ["In the idle time", idle && [`${idle.title} changed most, by ${signedTime(gained(idle))}.`]],
    ]);
}

function tiles() {
    const { before, after, time_change: change, noise } = diff.total;
    const having = (/** @type {string} */ word) =>
        `${diff.kernels.filter((row) => row.change === word).length} ${word}`;
    const hasWall = diff.wall.before_ns !== null && diff.wall.after_ns !== null;
    return html(
        "div",
        "tiles",
        hasWall && tile("Wall time", signedTime(gained(diff.wall)), fromTo(diff.wall)),
        tile(
            "Kernel time",
            signedPercent(change),
            `${time(before?.time_ns)} → ${time(after?.time_ns)}; noise ${percent(noise)}`,
        ),
        tile("Launches", count(after?.launches), `from ${count(before?.launches)}`),
        tile(
            "Kernels regressed",
            count(diff.kernels.filter((row) => row.regressed).length),
            ["slower", "faster", "added", "removed"].map(having).join(", "),
        ),
    );
}

function idleCard() {
    /** @type {import("viewer/parts/table.js").Column<(typeof idleCauses)[0]>[]} */
    const columns = [
        { title: "Cause", style: "name", cell: (row) => row.title },
        { title: "Before", cell: (row) => time(row.before_ns) },
        { title: "After", cell: (row) => time(row.after_ns) },
        { title: "Change", cell: (row) => signedTime(gained(row)) },
        { ...wonAndLost(idleCauses, gained), key: undefined },
    ];
    return (
        idleCauses.length > 0 &&
        styled("folding", card("Why the GPU was idle", null, new Table(columns, idleCauses).element))
    );
}

function notesCard() {
    const items = diff.notes.map((note) => html("li", "", note));
    return items.length > 0 && card("Notes on the figures", null, html("ul", "notes", items));
}

/** @returns {View} */
export function summaryView() {
    return { element: html("div", "stack", heading(), answers(), tiles(), notesCard(), idleCard(), kernelsTable()) };
}
