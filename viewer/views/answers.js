// The three sentences that a report opens with: where the time went, why, and what to change first.
import { data, hasCounts, kernels } from "viewer/data.js";
import { bytes } from "viewer/gauges/memory.js";
import { html } from "viewer/parts/dom.js";
import { sum } from "viewer/parts/numbers.js";
import { percent, time } from "viewer/parts/units.js";
import { kernelCell } from "viewer/parts/verdicts.js";
import { answerCard } from "viewer/parts/widgets.js";
import { idleName } from "viewer/timeline/kinds.js";
import { adviceSubject, noAdvice } from "viewer/views/advice.js";
import { idleCauses, idleLink, isMostlyPaused } from "viewer/views/idle.js";

/** @typedef {import("viewer/parts/dom.js").Child[]} Sentence */

/** Less idle time than this share of the busy time is no answer, even for want of a better one. */
const LEAST_IDLE = 0.1;

const busy = sum(data.report.activity.map((gpu) => gpu.busy_ns)) ?? NaN;
const idle = sum(data.report.activity.map((gpu) => gpu.idle_ns)) ?? NaN;

export const busyShare = busy / (busy + idle);

/**
 * @param {string} address
 * @param {string} text
 */
function link(address, text) {
    return html("a", { href: address }, text);
}

/** @returns {Sentence} */
function where() {
    const [longest] = kernels;
    const gpus = data.report.activity.filter((gpu) => gpu.span_ns).length > 1 ? "The GPUs together" : "The GPU";
    const total = data.report.run.kernel_time_ns;
    const worked =
        isMostlyPaused || !(busyShare >= 0)
            ? [link("#kernels", "Kernels"), ` ran for ${time(total)}`]
            : [`${gpus} worked for ${time(busy)} and `, link("#timeline", `stood idle for ${time(idle)}`)];
    if (total === null) return busy ? [...worked, "; no kernel has a time."] : ["No work on the GPU has a time."];
    return [...worked, "; ", kernelCell(longest), ` took most, ${percent(longest.time_share)} of the kernel time.`];
}

/** @returns {Sentence} */
function whyIdle() {
    const [first] = idleCauses;
    const [recurring] = [...idleCauses].sort((a, b) => b.repeated_ns - a.repeated_ns);
    const named = (/** @type {Idle} */ row) => idleLink(row, idleName(row));
    const longest = [named(first), ` left the GPU idle longest, for ${time(first.idle_ns)}`];
    const isOnce =
        first !== recurring && 2 * first.repeated_ns < first.idle_ns && recurring.repeated_ns > LEAST_IDLE * busy;
    if (!isOnce) return [...longest, "."];
    return [
        ...longest,
        ", mostly before new work; ",
        named(recurring),
        ` recurs most, for ${time(recurring.repeated_ns)} of its ${time(recurring.idle_ns)}.`,
    ];
}

/** @returns {Sentence | null} */
function whySlow() {
    /** @type {Map<string, number>} */
    const shares = new Map();
    for (const { limiter_title: title, time_share } of kernels) {
        if (title) shares.set(title, (shares.get(title) ?? 0) + (time_share ?? 0));
    }
    const [first, ...others] = [...shares].sort((a, b) => b[1] - a[1]);
    if (!first) return null;
    const limited = (/** @type {[string, number]} */ [title]) =>
        link(`#kernels?${new URLSearchParams({ limiter: title })}`, title);
    const rest = others
        .slice(0, 2)
        .flatMap((each, i, all) => [i === all.length - 1 ? ", and " : ", ", limited(each), ` in ${percent(each[1])}`]);
    return ["The limiter is ", limited(first), ` in ${percent(first[1])} of the kernel time`, ...rest, "."];
}

/** @returns {Sentence} */
function why() {
    const idleTells = idleCauses.length > 0 && !isMostlyPaused;
    if (idleTells && idle > busy) return whyIdle();
    const unknown = hasCounts
        ? ["No kernel's limiter is known; see ", link("#kernels", "how near each is to its roof"), "."]
        : ["Run ", html("code", "", "cuprobe roofline"), " to learn what limits each kernel."];
    return whySlow() ?? (idleTells && idle > LEAST_IDLE * busy ? whyIdle() : unknown);
}

/** @returns {Sentence} */
function change() {
    const [first] = data.report.advice;
    const failure = data.report.memory.find((each) => each.out_of_memory)?.out_of_memory;
    if (failure && data.report.run.exit_code !== 0) {
        return [`The GPU had no room for ${bytes(failure.bytes)} more: see `, link("#memory", "what held it"), "."];
    }
    if (!first) return [noAdvice()];
    return [
        link("#advice", first.title),
        " (",
        adviceSubject(first),
        `): about ${time(first.stake_ns)} at stake. ${first.remedy.split(/(?<=\w\.) (?=[A-Z])/)[0]}`,
    ];
}

export function answers() {
    return answerCard([
        ["Where the time went", where()],
        ["Why", why()],
        ["What to change first", change()],
    ]);
}
