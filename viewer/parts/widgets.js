// The small pieces that every view is made of.
import { remember, setting } from "viewer/parts/address.js";
import { html } from "viewer/parts/dom.js";
import { clamp } from "viewer/parts/numbers.js";

/** @typedef {import("viewer/parts/dom.js").Child} Child */

/**
 * @param {string} title
 * @param {Child} subtitle
 * @param {(Child | Child[])[]} content
 */
export function card(title, subtitle, ...content) {
    return html(
        "section",
        "card",
        html("header", "", html("h2", "", title), subtitle && html("p", "", subtitle)),
        ...content,
    );
}

/**
 * @template {HTMLElement} T
 * @param {string} style one more class
 * @param {T} element
 */
export function styled(style, element) {
    element.classList.add(style);
    return element;
}

/** @param {Child[]} text */
export function remark(...text) {
    return html("p", "remark", text);
}

/**
 * One large figure.
 * @param {string} title
 * @param {string} figure
 * @param {Child} aside
 */
export function tile(title, figure, aside) {
    return html("div", "tile", html("h2", "", title), html("strong", "", figure), html("p", "", aside));
}

/**
 * Pairs of a name and a value. Those without a value are left out.
 * @param {[Child, Child | Child[]][]} pairs
 */
export function facts(pairs) {
    return html(
        "dl",
        "facts",
        pairs.flatMap(([name, value]) => (value ? [html("dt", "", name), html("dd", "", value)] : [])),
    );
}

/** @param {Parameters<typeof facts>[0]} pairs of a question and its answer */
export function answerCard(pairs) {
    return styled("card", styled("answers", facts(pairs)));
}

/**
 * The same side by side, each value under its name.
 * @param {Parameters<typeof facts>[0]} pairs
 */
export function factRow(pairs) {
    return html(
        "div",
        "fact-row",
        pairs.filter(([, value]) => value).map((pair) => facts([pair])),
    );
}

/**
 * @param {Figure} fraction
 * @param {string} colour a custom property of the style sheet
 */
function segment(fraction, colour) {
    return html("i", { style: `width: ${100 * clamp(fraction || 0, 0, 1)}%; background: var(--${colour})` });
}

/**
 * A bar that only repeats figures which stand beside it.
 * @param {[fraction: Figure, colour: string][]} parts
 */
export function bar(...parts) {
    return html(
        "span",
        { class: "bar", "aria-hidden": "true" },
        parts.map((part) => segment(...part)),
    );
}

/**
 * Rows of a name, a bar and a figure.
 * @param {{name: string, fraction: Figure, colour: string, figure: string, remark?: string}[]} rows
 */
export function meters(rows) {
    return html(
        "div",
        "meters",
        rows.flatMap(({ name, fraction, colour, figure, remark: aside }) => [
            html("span", "", name),
            bar([fraction, colour]),
            html("b", "", figure),
            html("small", "", aside),
        ]),
    );
}

/**
 * @param {string} colour
 * @param {string} text
 */
export function swatch(colour, text) {
    return html("span", "key", html("i", { class: "swatch", style: `background: var(--${colour})` }), text);
}

/**
 * @param {string} text
 * @param {() => void} action
 * @param {import("viewer/parts/dom.js").Attributes} attributes
 */
export function button(text, action, attributes = "") {
    const element = html("button", attributes, text);
    element.addEventListener("click", action);
    return element;
}

/**
 * @template Value
 * @typedef {{element: HTMLElement, chosen: () => Value}} Choice
 */

/**
 * Buttons of which one is pressed: the one that the address names, or else the first.
 * @template {string} Value
 * @param {string} name of the setting
 * @param {{value: Value, text: string, hint?: string}[]} choices
 * @param {() => void} changed
 * @returns {Choice<Value>}
 */
export function choice(name, choices, changed) {
    const chosen = () => (choices.find(({ value }) => value === setting(name)) ?? choices[0]).value;
    const buttons = choices.map(({ value, text, hint }, position) =>
        button(
            text,
            () => {
                buttons.forEach((other, i) => other.setAttribute("aria-pressed", String(i === position)));
                remember({ [name]: position ? value : null });
                changed();
            },
            { title: hint, "aria-pressed": String(value === chosen()) },
        ),
    );
    return { element: html("div", { class: "choice", role: "group", "aria-label": name }, buttons), chosen };
}

/**
 * @param {string} title
 * @param {[value: string | number, text: string][]} options
 * @param {string | number | null} chosen
 * @param {(value: string) => void} choose
 */
export function menu(title, options, chosen, choose) {
    const element = html(
        "select",
        { "aria-label": title },
        options.map(([, text]) => html("option", "", text)),
    );
    element.selectedIndex = Math.max(
        0,
        options.findIndex(([value]) => value === chosen),
    );
    element.addEventListener("change", () => choose(String(options[element.selectedIndex][0])));
    return element;
}

/**
 * @param {(factor: number) => void} zoom a factor under 1 zooms in
 * @param {HTMLElement} reset
 */
export function zoomButtons(zoom, reset) {
    return html(
        "div",
        "choice",
        button("−", () => zoom(2), { "aria-label": "Zoom out" }),
        button("+", () => zoom(1 / 2), { "aria-label": "Zoom in" }),
        reset,
    );
}

/** @typedef {(name: string | null) => boolean} Matcher */

/** @returns {Matcher | null} a test for all the words of the search, if there are any */
export function searched() {
    const words = setting("find")?.toLowerCase().split(/\s+/).filter(Boolean) ?? [];
    return words.length ? (name) => words.every((word) => name?.toLowerCase().includes(word)) : null;
}

/**
 * Those that the search finds by either name; all if there is none.
 * @template {{short_name: string, name: string}} Row
 * @param {Row[]} kernels
 */
export function foundKernels(kernels) {
    const matches = searched();
    return kernels.filter(({ short_name, name }) => matches?.(`${short_name} ${name}`) ?? true);
}

/**
 * @param {string} title
 * @param {() => void} changed
 * @param {() => void} [entered]
 */
export function searchBox(title, changed, entered) {
    const input = html("input", { type: "search", placeholder: title, "aria-label": title, spellcheck: "false" });
    input.value = setting("find") ?? "";
    input.addEventListener("input", () => {
        remember({ find: input.value });
        changed();
    });
    input.addEventListener("keydown", (event) => event.key === "Enter" && entered?.());
    return input;
}

/**
 * What a view says when the report has nothing for it.
 * @param {string} title
 * @param {Child[]} explanation
 */
export function empty(title, ...explanation) {
    return html("section", "card empty", html("h2", "", title), html("p", "", explanation));
}
