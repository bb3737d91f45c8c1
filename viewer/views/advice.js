// The Advice view, and advice wherever else it is shown.
import { data, deviceName, hasCounts, kernels } from "viewer/data.js";
import { html } from "viewer/parts/dom.js";
import { offsetText, prose, time } from "viewer/parts/units.js";
import { kernelCell } from "viewer/parts/verdicts.js";
import { empty } from "viewer/parts/widgets.js";

/** @param {string} path */
function lastName(path) {
    return path.split("/").pop() ?? path;
}

/**
 * A link to the place in its kernel's code, if it has one.
 * @param {Advice} advice
 */
function codeLink({ kernel, file, line, offset }) {
    const place = file ? `${lastName(file)}:${line}` : offset !== null && offsetText(offset);
    const position = data.report.lines.findIndex(
        (each) => each.kernel === kernel && each.file === file && (file ? each.line === line : each.offset === offset),
    );
    return place && html("a", { href: position < 0 ? null : `#kernel/${kernel}/line/${position}` }, place);
}

/** @param {Advice} advice */
function stretchLink({ rule, device }) {
    const stretches = rule === "launch_bound" ? data.report.launch_bound : [];
    const [worst] = stretches.filter((each) => each.device === device).sort((a, b) => b.idle_ns - a.idle_ns);
    const address = worst && `#timeline/span/${worst.start_ns}/${worst.start_ns + worst.time_ns}`;
    return worst && html("a", { href: address }, "the worst stretch");
}

/**
 * What it is about, as links to the evidence.
 * @param {Advice} advice
 * @param {boolean} withKernel
 */
export function adviceSubject(advice, withKernel = true) {
    const site = advice.call_site && lastName(advice.call_site);
    const inCode = advice.kernel !== null && codeLink(advice);
    const links = [
        advice.kernel !== null && withKernel && kernelCell(kernels[advice.kernel]),
        inCode,
        stretchLink(advice),
        site && html("a", { href: data.flame.length ? `#stacks?${new URLSearchParams({ find: site })}` : null }, site),
    ].filter(Boolean);
    if (links.length || !withKernel)
        return html(
            "span",
            "",
            links.flatMap((link, i) => [i > 0 && " · ", link]),
        );
    return html("span", "", deviceName(advice.device));
}

/** @param {Advice} advice */
export function stake(advice) {
    return html("span", { class: "stake", title: "An estimate of the time at stake" }, `≈ ${time(advice.stake_ns)}`);
}

/**
 * @param {Advice} advice
 * @param {string | null} said what stands on the page already
 */
export function evidence(advice, said = null) {
    return html("p", "", prose(advice.evidence.replace(said ?? "", "").trim() || "At stake in the limiter above."));
}

/**
 * One rule, with the evidence for each case of it.
 * @param {Advice[]} cases
 * @param {Kernel} [kernel] whose page it is on
 */
export function adviceCard(cases, kernel) {
    const remedies = [...new Set(cases.map(({ remedy }) => remedy))];
    return html(
        "section",
        "card advice",
        html("h2", "", cases[0].title),
        remedies.map((remedy) => html("p", "", remedy)),
        html(
            "ul",
            "",
            cases.map((advice) =>
                html(
                    "li",
                    "",
                    stake(advice),
                    html("div", "", adviceSubject(advice, !kernel), evidence(advice, kernel?.limiter_evidence)),
                ),
            ),
        ),
    );
}

export function noAdvice() {
    const caveat = hasCounts ? "" : " Most rules need the counts of cuprobe roofline.";
    return `No rule found anything with much time at stake.${caveat}`;
}

/** The rule with most at stake comes first. */
export function adviceByRule() {
    const { advice } = data.report;
    return [...new Set(advice.map(({ title }) => title))].map((title) => advice.filter((each) => each.title === title));
}

/** @returns {View} */
export function adviceView() {
    const cards = adviceByRule().map((cases) => adviceCard(cases));
    const preface = "Ranked by the time at stake, which is an estimate. The stakes for one kernel overlap.";
    return {
        element: cards.length
            ? html("div", "stack narrow", html("p", "status", preface), cards)
            : empty("No advice", noAdvice()),
    };
}
