// A kernel's FLOPs and bytes for each source line, beside the source.
import { data } from "viewer/data.js";
import { html } from "viewer/parts/dom.js";
import { greatest } from "viewer/parts/numbers.js";
import { scrolling } from "viewer/parts/table.js";
import { estimated, total } from "viewer/parts/totals.js";
import { amount, launchCount, percent } from "viewer/parts/units.js";
import { card } from "viewer/parts/widgets.js";

/** Lines shown around each one that did counted work. */
const CONTEXT = 3;

/** @typedef {"flops" | "int_ops" | "sector_bytes" | "thread_instructions"} Field */
/** @typedef {{title: string, field: Field, unit: string, colour: string, most: number}} Heat */

/** @type {Omit<Heat, "most">[]} */
const HEATS = [
    { title: "FLOPs", field: "flops", unit: "", colour: "compute" },
    { title: "Int ops", field: "int_ops", unit: "", colour: "compute" },
    { title: "Instructions", field: "thread_instructions", unit: "", colour: "none" },
    { title: "Sector bytes", field: "sector_bytes", unit: "B", colour: "dram" },
];

/**
 * @param {Heat} heat
 * @param {Line | undefined} line
 */
function heatCell({ field, unit, colour, most }, line) {
    const value = line?.[field];
    if (line && value === null) return html("td", "", amount(value));
    return line && value
        ? html(
              "td",
              { class: "heat", style: `--heat: var(--${colour}); --part: ${(100 * value) / most}%` },
              total(line, field, unit),
          )
        : html("td");
}

/**
 * @param {Line[]} lines
 * @param {number} length of the file's text; 0 if the report lacks it
 */
function shownNumbers(lines, length) {
    const numbers = lines.flatMap(({ line }) =>
        Array.from({ length: 2 * CONTEXT + 1 }, (_, i) => line - CONTEXT + i).filter(
            (number) => number === line || (line > 0 && number >= 1 && number <= length),
        ),
    );
    return [...new Set(numbers)].sort((a, b) => a - b);
}

/**
 * @param {string} file
 * @param {Line[]} lines
 * @param {Heat[]} heats
 */
function fileRows(file, lines, heats) {
    const text = data.report.files.find((each) => each.file === file)?.text?.split(/\r?\n/) ?? [];
    const byNumber = new Map(lines.map((line) => [line.line, line]));
    const heading = html(
        "th",
        { colspan: heats.length + 3, scope: "rowgroup" },
        file,
        !text.length && lines.some(({ line }) => line) && html("small", "", " Its text is not here: see --source."),
    );
    return html(
        "tbody",
        "",
        html("tr", "", heading),
        shownNumbers(lines, text.length).map((number, i, numbers) => {
            const line = byNumber.get(number);
            const coalescing = line?.coalescing ?? null;
            const shown = line && coalescing !== null && estimated(line, percent(coalescing));
            return html(
                "tr",
                i && number > numbers[i - 1] + 1 ? "after-gap" : "",
                heats.map((heat) => heatCell(heat, line)),
                html("td", (coalescing ?? 1) <= 0.5 ? "poor" : "", shown),
                html("td", "number", number > 0 && String(number)),
                html(
                    "td",
                    line && number ? "code" : "code context",
                    number ? text[number - 1] : "(code without a line)",
                ),
            );
        }),
    );
}

/** @param {Kernel} kernel */
export function sourceCard(kernel) {
    const lines = data.report.lines.filter((line) => line.kernel === kernel.position);
    if (!lines.length) return null;
    const heats = HEATS.map((heat) => ({ ...heat, most: greatest(lines.map((line) => line[heat.field])) })).filter(
        ({ most }) => most,
    );
    const titles = [...heats.map(({ title }) => title), "Coalescing", "Line"];
    return card(
        "Source",
        `Each line's work in ${launchCount(lines[0].launches)}.`,
        scrolling(
            html(
                "table",
                "source",
                html(
                    "thead",
                    "",
                    html(
                        "tr",
                        "",
                        titles.map((title) => html("th", "", title)),
                        html("th", "code"),
                    ),
                ),
                [...new Set(lines.map(({ file }) => file))].map((file) =>
                    fileRows(
                        file,
                        lines.filter((line) => line.file === file),
                        heats,
                    ),
                ),
            ),
        ),
    );
}
