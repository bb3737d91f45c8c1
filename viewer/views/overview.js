// The Overview: the run, where its time went, and what to look at first.
import { data, deviceName, hasCounts, kernels } from "viewer/data.js";
import { energy, powerCard } from "viewer/gauges/power.js";
import { freshSheet } from "viewer/parts/canvas.js";
import { html, keepDrawn } from "viewer/parts/dom.js";
import { greatest, sum } from "viewer/parts/numbers.js";
import { Table } from "viewer/parts/table.js";
import { percentAtLeast } from "viewer/parts/totals.js";
import { UNKNOWN, amount, count, launchCount, percent, plural, time } from "viewer/parts/units.js";
import { roofName, roofValue } from "viewer/parts/verdicts.js";
import { bar, card, facts, styled, swatch, tile } from "viewer/parts/widgets.js";
import { measureActivity, paintActivity } from "viewer/timeline/activity.js";
import { kernelColour, kernelColours, transferName } from "viewer/timeline/kinds.js";
import { clockWithoutPauses } from "viewer/timeline/pauses.js";
import { adviceByRule, adviceSubject, evidence, noAdvice, stake } from "viewer/views/advice.js";
import { answers, busyShare } from "viewer/views/answers.js";
import { idleCard, isMostlyPaused } from "viewer/views/idle.js";
import { LIMITER, KERNEL, LAUNCHES, MEDIAN, SAVING, TIME, figureColumn } from "viewer/views/columns.js";

const TOP_KERNELS = 10;
const TOP_ADVICE = 5;
const TOP_EVENTS = 6;
const TOP_NOTE_DETAILS = 5;

/**
 * toLocaleString would first load its tables, which delays the page by up to a tenth of a second.
 * @param {Date} date
 */
function localTime(date) {
    const [, month, day, year] = date.toDateString().split(" ");
    return `${Number(day)} ${month} ${year}, ${date.getHours()}:${String(date.getMinutes()).padStart(2, "0")}`;
}

function heading() {
    const { run, devices, processes } = data.report;
    const date = new Date(1000 * (run.started_at ?? NaN));
    const failed = Boolean(run.signal || run.exit_code);
    const parts = [
        `cuprobe ${run.mode}`,
        ...new Set(devices.map(({ name }) => name)),
        processes.length > 1 && plural(processes.length, "process", "processes"),
        date.getTime() > 0 && localTime(date),
        run.wall_ns !== null && `ran for ${time(run.wall_ns)}`,
    ];
    return html(
        "header",
        "heading",
        html("h1", "command", run.command ?? "Unknown command"),
        html(
            "p",
            "",
            parts.filter(Boolean).join(" · "),
            failed && html("b", "alarm", run.signal ? `ended by signal ${run.signal}` : `exit status ${run.exit_code}`),
        ),
    );
}

function tiles() {
    const { run, activity, transfers, memory, power } = data.report;
    const whollyCounted = run.counted_launches - run.partial_launches;
    const copies = sum(transfers.map((row) => row.count)) ?? 0;
    const joules = sum(power.map((gpu) => gpu.energy_joules));
    return html(
        "div",
        "tiles",
        tile(
            "Kernel time",
            time(run.kernel_time_ns),
            `${launchCount(run.launches)} of ${plural(kernels.length, "kernel")}`,
        ),
        tile(
            activity.length > 1 ? "GPUs busy" : "GPU busy",
            isMostlyPaused ? percentAtLeast(busyShare) : percent(busyShare),
            isMostlyPaused ? "counting slowed it; see cuprobe trace" : "between first and last work",
        ),
        copies > 0 &&
            tile(
                "Copies and memsets",
                time(sum(transfers.map((row) => row.time_ns))),
                `${amount(sum(transfers.map((row) => row.bytes)), "B")} in ${count(copies)}`,
            ),
        memory.length > 0 &&
            tile("Peak memory", amount(memory[0].peak_bytes, "B"), html("a", { href: "#memory/0" }, "what held it")),
        joules !== null && tile("Energy", energy(joules), "the whole GPU's, over the run"),
        tile(
            "Counted",
            hasCounts ? percent(run.counted_time_share) : "none",
            hasCounts
                ? `of the kernel time; ${count(whollyCounted)} of ${launchCount(run.launches)}`
                : run.mode === "trace"
                  ? "cuprobe roofline counts FLOPs and bytes"
                  : "the notes below say why",
        ),
    );
}

/** @param {Activity} gpu */
function activityStrip(gpu) {
    const from = gpu.start_ns ?? 0;
    const span = { from, to: from + (gpu.span_ns ?? 0) };
    const canvas = html("canvas");
    const isOwn = (/** @type {Lane} */ lane) => lane.type === "stream" && lane.device === gpu.device;
    const clock = clockWithoutPauses(isOwn);
    keepDrawn(canvas, () => paintActivity(freshSheet(canvas), measureActivity(isOwn, span, canvas.clientWidth, clock)));
    const parts = [
        `busy ${time(gpu.busy_ns)}`,
        `idle ${time(gpu.idle_ns)}`,
        gpu.paused_ns && `without ${time(gpu.paused_ns)} of cuprobe's pauses`,
    ];
    return html(
        "div",
        "activity",
        html("p", "", html("b", "", deviceName(gpu.device)), parts.filter(Boolean).join(" · ")),
        html(
            "a",
            {
                href: `#timeline/span/${span.from}/${span.to}`,
                "aria-label": `${deviceName(gpu.device)} in the timeline`,
            },
            canvas,
        ),
    );
}

function activityCard() {
    const gpus = data.report.activity.filter((gpu) => gpu.span_ns);
    return (
        gpus.length > 0 &&
        html(
            "section",
            "card",
            gpus.map(activityStrip),
            html(
                "div",
                "legend",
                kernelColours().map((key) => swatch(...key)),
                data.report.transfers.length > 0 && swatch("transfer", "copy or memset"),
            ),
        )
    );
}

function topKernels() {
    const isRanked = kernels.some((kernel) => kernel.best_saving_ns !== null);
    const longest = greatest(kernels.map((kernel) => kernel.time_ns));
    /** @type {import("viewer/parts/table.js").Column<Kernel>} */
    const picture = {
        title: "",
        style: "picture",
        cell: (kernel) =>
            bar(
                [((kernel.time_ns ?? 0) - (kernel.best_saving_ns ?? 0)) / longest, kernelColour(kernel)],
                [(kernel.best_saving_ns ?? 0) / longest, "hatched"],
            ),
    };
    const columns = isRanked
        ? [KERNEL, LIMITER, TIME, picture, SAVING]
        : [KERNEL, LAUNCHES, TIME, picture, figureColumn("%", "time_share", percent)];
    return card(
        "Kernels that matter",
        isRanked ? "By time. Hatched: what reaching the roof, or its advice, could save." : "By time.",
        new Table(
            columns.map((column) => ({ ...column, key: undefined })),
            kernels.slice(0, TOP_KERNELS),
        ).element,
        html("a", { class: "more", href: "#kernels" }, `All ${plural(kernels.length, "kernel")}`),
    );
}

/** @param {Advice[]} cases of one rule */
function briefAdvice([first, ...others]) {
    const subject = [adviceSubject(first), others.length > 0 && html("small", "", ` and ${others.length} more`)];
    return html(
        "li",
        "",
        html("div", "", html("b", "", first.title), stake(first)),
        subject,
        evidence(first),
        html("p", "remedy", first.remedy),
    );
}

function topAdvice() {
    const rules = adviceByRule();
    return card(
        "Advice",
        rules.length ? "By the time at stake." : noAdvice(),
        html("ul", "brief-advice", rules.slice(0, TOP_ADVICE).map(briefAdvice)),
        rules.length > 0 && html("a", { class: "more", href: "#advice" }, "All advice"),
    );
}

function eventCards() {
    const { transfers, calls } = data.report;
    const counted = figureColumn("Count", "count", count);
    /** @type {import("viewer/parts/table.js").Column<typeof calls[0]>[]} */
    const ofCalls = [{ title: "Call", style: "name", cell: (row) => row.name ?? UNKNOWN }, counted, TIME, MEDIAN];
    /** @type {import("viewer/parts/table.js").Column<typeof transfers[0]>[]} */
    const ofTransfers = [
        { title: "Kind", style: "name", cell: (row) => transferName(row.kind, row.pageable) },
        counted,
        TIME,
        figureColumn("Bytes", "bytes", (bytes) => amount(bytes, "B")),
    ];
    return [
        calls.length > 0 && card("CUDA calls", null, new Table(ofCalls, calls, TOP_EVENTS).element),
        transfers.length > 0 && card("Copies and memsets", null, new Table(ofTransfers, transfers, TOP_EVENTS).element),
    ];
}

/** @param {Device} device */
function deviceCard(device) {
    const { compute_major: major, compute_minor: minor, sm_count: sms, memory_bytes: bytes } = device;
    const measured = data.roofs.filter(({ id }) => device.roofs[id]);
    const parts = [major !== null && `sm_${major}${minor}`, sms && `${sms} SMs`, bytes && amount(bytes, "B")];
    return card(
        deviceName(device.device),
        `${parts.filter(Boolean).join(" · ")}${measured.length ? ". Its measured roofs:" : ""}`,
        html(
            "div",
            "fact-grid",
            measured.map(({ id }) => facts([[roofName(id), roofValue(device, id)]])),
        ),
    );
}

function notesCard() {
    /** @type {{text: string, details: string[]}[]} */
    const notes = [];
    for (const { text, is_detail } of data.notes) {
        if (is_detail && notes.length) notes[notes.length - 1].details.push(text);
        else notes.push({ text, details: [] });
    }
    const item = (/** @type {typeof notes[0]} */ { text, details }) =>
        html(
            "li",
            "",
            !details.length
                ? text
                : html(
                      "details",
                      { open: details.length <= TOP_NOTE_DETAILS ? "open" : null },
                      html("summary", "", text),
                      html(
                          "ul",
                          "",
                          details.map((detail) => html("li", "", detail)),
                      ),
                  ),
        );
    return notes.length > 0 && card("Notes on the figures", null, html("ul", "notes", notes.map(item)));
}

/** @returns {View} */
export function overviewView() {
    return {
        element: html(
            "div",
            "stack",
            heading(),
            answers(),
            tiles(),
            activityCard(),
            html(
                "div",
                "lead",
                html("div", "column", kernels.length > 0 && styled("folding", topKernels()), idleCard()),
                topAdvice(),
            ),
            data.report.power.map((power) => powerCard(`Power and clock of ${deviceName(power.device)}`, power)),
            notesCard(),
            html("div", "pairs", eventCards(), data.report.devices.map(deviceCard)),
        ),
    };
}
