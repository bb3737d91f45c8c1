// A kernel's source, shaded by time, with each line's waits and work.
import { data } from "viewer/data.js";
import { waitsBar } from "viewer/kernel/diagnosis.js";
import { html } from "viewer/parts/dom.js";
import { greatest, sum } from "viewer/parts/numbers.js";
import { scrolling } from "viewer/parts/table.js";
import { estimated, total } from "viewer/parts/totals.js";
import { amount, launchCount, offsetText, percent, ratio } from "viewer/parts/units.js";
import { card } from "viewer/parts/widgets.js";

/** Lines shown around each one that did counted work. */
const CONTEXT = 3;
/** Below these shares, coalescing and lanes are marked, and waits are left out. */
const POOR = 0.5;
const LEAST_TIME = 0.005;

/** @typedef {{title: string, style?: string, cell: (line: Line) => HTMLElement}} Column */

/** @typedef {"flops" | "int_ops" | "sector_bytes" | "shared_wavefronts" | "thread_instructions"} Field */

/** @type {{title: string, field: Field, unit: string, colour: string}[]} */
const HEATS = [
    { title: "FLOPs", field: "flops", unit: "", colour: "compute" },
    { title: "Int ops", field: "int_ops", unit: "", colour: "compute" },
    { title: "Instructions", field: "thread_instructions", unit: "", colour: "none" },
    { title: "Shared passes", field: "shared_wavefronts", unit: "", colour: "l1" },
    { title: "Sector bytes", field: "sector_bytes", unit: "B", colour: "dram" },
];

/**
 * @param {Line[]} lines
 * @returns {Column[]} those with some work
 */
function heatColumns(lines) {
    return HEATS.flatMap(({ title, field, unit, colour }) => {
        const most = greatest(lines.map((line) => line[field]));
        const cell = (/** @type {Line} */ line) => {
            const value = line[field];
            if (!value) return html("td", "", value === null && amount(value));
            const style = `--heat: var(--${colour}); --part: ${(100 * value) / most}%`;
            return html("td", { class: "heat", style }, total(line, field, unit));
        };
        return most ? [{ title, cell }] : [];
    });
}

/** @param {Line} line */
function waitsCell(line) {
    const shares = data.waits.map(({ id }) => line[id]);
    const { title } = data.waits[shares.indexOf(greatest(shares))] ?? {};
    const isWorthIt = (line.warp_time_share ?? 0) >= LEAST_TIME;
    return html("td", "text", isWorthIt && title && html("span", "with-bar", waitsBar(shares), title));
}

/**
 * @param {string} title
 * @param {"coalescing" | "active_lanes"} field
 * @param {number} best
 * @param {(figure: Figure) => string} format
 * @returns {(lines: Line[]) => Column[]}
 */
function efficiencyColumn(title, field, best, format) {
    const cell = (/** @type {Line} */ line) =>
        html(
            "td",
            (line[field] ?? best) <= POOR * best ? "poor" : "",
            line[field] !== null && estimated(line, format(line[field])),
        );
    return (lines) => (lines.some((line) => line[field] !== null) ? [{ title, cell }] : []);
}

/**
 * @param {Line[]} lines
 * @param {number} length of the file's text; 0 if the report lacks it
 */
function shownNumbers(lines, length) {
    const numbers = lines.flatMap(({ line }) =>
        Array.from({ length: 2 * CONTEXT + 1 }, (_, i) => (line ?? 0) - CONTEXT + i).filter(
            (number) => number === line || (line && number >= 1 && number <= length),
        ),
    );
    return [...new Set(numbers)].sort((a, b) => a - b);
}

/** @typedef {{line: Line | undefined, place: string, code: string | null, style?: string}} Row */

/**
 * @param {string | null} file null for instructions without a line
 * @param {Line[]} lines
 * @returns {{title: import("viewer/parts/dom.js").Child[], rows: Row[]}}
 */
function sectionOf(file, lines) {
    if (file === null) {
        return {
            title: ["Its hottest instructions", html("small", "", " It was built without -lineinfo.")],
            rows: [...lines]
                .sort((a, b) => (a.offset ?? 0) - (b.offset ?? 0))
                .map((line) => ({ line, place: offsetText(line.offset ?? 0), code: line.opcode })),
        };
    }
    const text = data.report.files.find((each) => each.file === file)?.text?.split(/\r?\n/) ?? [];
    const byNumber = new Map(lines.map((line) => [line.line, line]));
    const lacksText = !text.length && lines.some(({ line }) => line);
    return {
        title: [file, lacksText && html("small", "", " Its text is not here: see --source.")],
        rows: shownNumbers(lines, text.length).map((number, i, numbers) => ({
            line: byNumber.get(number),
            place: number ? String(number) : "",
            code: number ? text[number - 1] : "(code without a line)",
            style: i && number > numbers[i - 1] + 1 ? "after-gap" : "",
        })),
    };
}

/**
 * @param {Row} row
 * @param {Column[]} columns
 * @param {number} hottest share of the warps' time; 0 if that was not measured
 */
function tableRow({ line, place, code, style }, columns, hottest) {
    const share = line?.warp_time_share;
    return html(
        "tr",
        {
            class: style,
            style: share ? `--time: ${(share / hottest).toFixed(3)}` : null,
            "data-line": line && data.report.lines.indexOf(line),
        },
        hottest > 0 && html("td", "time", Boolean(share) && percent(share)),
        html("td", "number", place),
        html("td", line && place ? "code" : "code context", code),
        columns.map((column) => (line ? column.cell(line) : html("td"))),
    );
}

/** @param {Kernel} kernel */
export function sourceCard(kernel) {
    const lines = data.report.lines.filter((line) => line.kernel === kernel.position);
    if (!lines.length) return null;
    const hottest = greatest(lines.map((line) => line.warp_time_share));
    const columns = [
        ...(hottest ? [{ title: "Waits for", style: "text", cell: waitsCell }] : []),
        ...heatColumns(lines),
        ...efficiencyColumn("Coalescing", "coalescing", 1, percent)(lines),
        ...efficiencyColumn("Lanes", "active_lanes", 32, ratio)(lines),
    ];
    const timeOf = (/** @type {Line[]} */ some) => sum(some.map((line) => line.warp_time_share)) ?? 0;
    const sections = [...new Set(lines.map(({ file }) => file))]
        .map((file) => lines.filter((line) => line.file === file))
        .sort((a, b) => timeOf(b) - timeOf(a))
        .map((own) => sectionOf(own[0].file, own))
        .map(({ title, rows }) =>
            html(
                "tbody",
                "",
                html("tr", "", html("th", { colspan: columns.length + 3, scope: "rowgroup" }, title)),
                rows.map((row) => tableRow(row, columns, hottest)),
            ),
        );
    const head = html(
        "tr",
        "",
        hottest > 0 && html("th", "", "Time"),
        html("th", "", lines[0].file === null ? "Offset" : "Line"),
        html("th", "code"),
        columns.map(({ title, style }) => html("th", style, title)),
    );
    return card(
        "Source",
        `${hottest ? "Shaded by the warps' time. " : ""}The work is that of ${launchCount(lines[0].launches)}.`,
        scrolling(html("table", "source", html("thead", "", head), sections)),
    );
}

/**
 * @param {HTMLElement} page
 * @param {string} position among the report's lines
 */
export function pickOutLine(page, position) {
    const row = page.querySelector(`.source [data-line="${Number(position)}"]`);
    row?.classList.add("picked");
    row?.scrollIntoView({ block: "center", inline: "start" });
}
