// The frame around the views: the tabs, the keys and the list of them.
import { visit } from "viewer/parts/address.js";
import { fill, html, printable, svg } from "viewer/parts/dom.js";
import { Stage } from "viewer/parts/stage.js";
import { startTheme, switchTheme } from "viewer/parts/theme.js";
import { hideTooltip } from "viewer/parts/tooltip.js";
import { button, facts } from "viewer/parts/widgets.js";

const KEYS = [
    ["1 2 3", "Go to a view"],
    ["/", "Search. Enter goes to a match, and Esc leaves the field"],
    ["t", "Light or dark"],
    ["+ - 0", "Zoom a chart in, out, or back"],
    ["← → ↑ ↓", "Pan the roofline; step through events, launches and frames"],
    ["w s a d", "Zoom and pan the timeline"],
    ["f", "Zoom to the selected event, or to what is measured"],
    ["l", "Follow the link between a call and its kernel"],
    ["m", "Measure up to the selected event"],
    ["g", "Go to the next longest idle gap"],
    ["n", "Select the next match"],
    ["[ ]", "The previous or the next kernel's page"],
];

/** @returns {unknown} */
export function pageData() {
    return JSON.parse(document.getElementById("data")?.textContent ?? "");
}

function keysDialog() {
    const dialog = html("dialog", { "aria-label": "Keys" });
    const keys = (/** @type {string} */ names) =>
        html(
            "span",
            "",
            names.split(" ").map((name) => html("kbd", "", name)),
        );
    return fill(
        dialog,
        html("h2", "", "Keys"),
        facts(KEYS.map(([names, meaning]) => [keys(names), meaning])),
        button("Close", () => dialog.close()),
    );
}

function logo() {
    return html(
        "span",
        "logo",
        svg(
            "svg",
            { viewBox: "0 0 24 24", "aria-hidden": "true" },
            svg("path", { d: "M2 20L12 6H22" }),
            svg("circle", { cx: 16, cy: 15, r: 3.5 }),
        ),
        html("span", "", "cuprobe"),
    );
}

/**
 * Runs the action of a key that is pressed outside a text field, without Ctrl or Alt.
 * @param {Stage} stage its view may have more keys
 * @param {Keys} common
 */
function followKeys(stage, common) {
    document.addEventListener("keydown", (event) => {
        const { key, target } = event;
        const view = stage.shown?.view;
        if (!(target instanceof Element) || event.ctrlKey || event.metaKey || event.altKey) return;
        if (key === "Escape") hideTooltip();
        if (key === "Escape" && target.matches("input")) {
            event.preventDefault();
            return view?.element.focus({ preventScroll: true });
        }
        // What can scroll needs the arrows for that.
        const isTaken = key.startsWith("Arrow") && target.closest(".table-scroll, aside");
        const action = view?.keys?.[key] ?? common[key];
        if (!action || isTaken || target.closest("input, select, dialog") || event.defaultPrevented) return;
        if (action() !== false) event.preventDefault();
    });
}

/** Left to the browser, a link in a notebook's frame would load the notebook into it. */
function followLinks() {
    document.addEventListener("click", (event) => {
        const address = event.target instanceof Element && event.target.closest("a")?.getAttribute("href");
        if (!address || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
        event.preventDefault();
        visit(address);
    });
}

/**
 * @param {string} subject what the page is about
 * @param {Route[]} routes the first is the default
 */
export function startShell(subject, routes) {
    const tabbed = routes.filter(({ parent }) => !parent);
    const tabs = tabbed.map(({ title, badge }) =>
        html("a", "", title, Boolean(badge) && html("small", "", String(badge))),
    );
    const stage = new Stage(routes);
    const dialog = keysDialog();
    document.querySelector(".loading")?.replaceWith(
        html(
            "header",
            "top",
            logo(),
            html("nav", { "aria-label": "Views" }, tabs),
            html("code", { title: subject }, subject),
            button("◐", switchTheme, { "aria-label": "Switch between light and dark", title: "Light or dark (t)" }),
            button("?", () => dialog.showModal(), { "aria-label": "Keys", title: "Keys (?)" }),
        ),
        stage.element,
        dialog,
    );
    document.title = printable(`cuprobe: ${subject}`);
    startTheme();
    followLinks();
    followKeys(stage, {
        ...Object.fromEntries(tabs.map((tab, position) => [position + 1, () => tab.click()])),
        "/": () => stage.element.querySelector("input")?.focus(),
        "?": () => dialog.showModal(),
        t: switchTheme,
    });
    const follow = () => {
        const shown = stage.follow();
        tabbed.forEach((route, position) => {
            tabs[position].href = route === shown ? `#${route.id}` : stage.lastAddressOf(route);
            tabs[position].setAttribute("aria-current", route.id === (shown.parent ?? shown.id) ? "page" : "false");
        });
    };
    addEventListener("hashchange", follow);
    follow();
}
