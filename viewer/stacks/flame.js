// A flame graph of GPU time, with callers above what they call. It serves a diff's page too.
import { numbersIn, remember } from "viewer/parts/address.js";
import { fill, html, keepDrawn } from "viewer/parts/dom.js";
import { hideTooltip, showTooltip } from "viewer/parts/tooltip.js";
import { percent, time } from "viewer/parts/units.js";
import { button, choice, searchBox, searched, swatch } from "viewer/parts/widgets.js";
import { growTree, timeWhere } from "viewer/stacks/tree.js";

/** @typedef {import("viewer/stacks/tree.js").Branch} Branch */
/**
 * @typedef {object} Look
 * @property {(branch: Branch) => string} colourOf
 * @property {(branch: Branch) => import("viewer/parts/dom.js").Child[]} describe for the tooltip
 * @property {(branch: Branch) => string | null} addressOf where a click leads, if not into the branch
 * @property {[colour: string, meaning: string][]} legend
 * @property {string} widthIs
 */

const ROW_PIXELS = 22;
const LEAST_PIXELS = 2;
const LEAST_LABELLED = 24;
const FRAME_CHOICES = [
    { value: "own", text: "Your code", hint: "Without the frames of Python, PyTorch and other frameworks" },
    { value: "all", text: "All frames" },
];

/**
 * The boxes of a branch and of its callers, row by row. Places are fractions of the width.
 * @param {Branch} top
 * @param {number} least
 */
function layOut(top, least) {
    const callers = [];
    for (let caller = top.parent; caller; caller = caller.parent) callers.unshift(caller);
    const boxes = [...callers, top].map((branch, depth) => ({ branch, depth, left: 0, width: 1 }));
    for (let i = callers.length; i < boxes.length; i++) {
        let { left } = boxes[i];
        for (const branch of boxes[i].branch.children) {
            const width = branch.width / top.width;
            if (width >= least) boxes.push({ branch, depth: boxes[i].depth + 1, left, width });
            left += width;
        }
    }
    return boxes;
}

class Flame {
    /**
     * @param {FlameNode[]} nodes
     * @param {Look} look
     * @param {boolean} withFrameworks
     */
    constructor(nodes, look, withFrameworks) {
        this.nodes = nodes;
        this.look = look;
        this.branches = growTree(nodes, withFrameworks);
        /** The node whose branch fills the width. */
        this.top = nodes[numbersIn("frame")[0]] ? numbersIn("frame")[0] : 0;
        /** The only one that Tab stops at. */
        this.current = this.top;
        /** @type {Map<Branch, HTMLElement>} row by row */
        this.elements = new Map();
        this.element = html("div", { class: "flame", role: "group", "aria-label": "Flame graph" });
        this.element.addEventListener("pointerleave", hideTooltip);
        this.element.addEventListener("focusout", hideTooltip);
        this.drawnWidth = 0;
        keepDrawn(this.element, () => this.element.clientWidth !== this.drawnWidth && this.draw());
    }

    /**
     * @param {ReturnType<typeof layOut>[0]} box
     * @param {boolean} isFaded
     */
    frame({ branch, depth, left, width }, isFaded) {
        const colour = this.look.colourOf(branch);
        const address = this.look.addressOf(branch);
        const text = width * this.drawnWidth < LEAST_LABELLED ? "" : branch.node.name;
        const attributes = {
            class: isFaded ? "faded" : "",
            tabindex: -1,
            "aria-label": `${branch.node.name}, ${time(branch.time_ns)}`,
            style: `left: ${100 * left}%; width: ${100 * width}%; top: ${depth * ROW_PIXELS}px;
                --ground: var(--${colour}); color: var(--on-${colour})`.replace(/\s+/g, " "),
        };
        const element = address
            ? html("a", { ...attributes, href: address }, text)
            : button(text, () => this.zoom(branch.id), attributes);
        const describe = (/** @type {number} */ x) =>
            showTooltip(element, { x, y: ROW_PIXELS / 2 }, ...this.look.describe(branch));
        element.addEventListener("pointermove", (event) => describe(/** @type {PointerEvent} */ (event).offsetX));
        element.addEventListener("focus", () => {
            this.makeCurrent(branch);
            if (element.matches(":focus-visible")) describe(0);
        });
        return element;
    }

    /** @param {Branch} branch */
    makeCurrent(branch) {
        this.elements.get(this.branches[this.current])?.setAttribute("tabindex", "-1");
        this.elements.get(branch)?.setAttribute("tabindex", "0");
        this.current = branch.id;
    }

    draw() {
        const hadFocus = this.element.contains(document.activeElement);
        const matches = searched();
        const top = this.branches[this.top];
        this.drawnWidth = this.element.clientWidth;
        const boxes = layOut(top, LEAST_PIXELS / this.drawnWidth);
        this.elements = new Map(
            boxes.map((box) => [box.branch, this.frame(box, matches?.(box.branch.node.name) === false)]),
        );
        const height = (boxes[boxes.length - 1].depth + 1) * ROW_PIXELS;
        // Its own size is watched, so that must not change in the watcher.
        requestAnimationFrame(() => (this.element.style.minHeight = `${height}px`));
        fill(this.element, [...this.elements.values()]);
        const current = this.elements.has(this.branches[this.current]) ? this.branches[this.current] : top;
        this.makeCurrent(current);
        if (hadFocus) this.elements.get(current)?.focus({ preventScroll: true });
    }

    /** @param {number} id */
    zoom(id) {
        this.top = id;
        remember({ frame: id || null });
        this.draw();
    }

    /** @param {(current: Branch, shown: Branch[]) => Branch | null | undefined} next */
    step(next) {
        if (!this.element.contains(document.activeElement)) return false;
        const current = this.branches[this.current];
        return this.elements.get(next(current, [...this.elements.keys()]) ?? current)?.focus();
    }

    /** @returns {Keys} */
    keys() {
        return {
            ArrowUp: () => this.step((current) => current.parent),
            ArrowDown: () => this.step((current, shown) => shown.find(({ parent }) => parent === current)),
            ArrowLeft: () => this.step((current, shown) => shown[shown.indexOf(current) - 1]),
            ArrowRight: () => this.step((current, shown) => shown[shown.indexOf(current) + 1]),
            "-": () => this.zoom(this.branches[this.top].parent?.id ?? 0),
            0: () => this.zoom(0),
        };
    }

    status() {
        const matches = searched();
        const [root] = this.branches;
        if (!matches) return `Width is ${this.look.widthIs}. Click a frame to zoom in on it.`;
        const ns = timeWhere(root, ({ node }) => matches(node.name));
        return `Matches take ${time(ns)}, or ${percent(ns / root.time_ns)}`;
    }

    zoomToMatch() {
        const matches = searched();
        const [widest] = this.branches.filter(({ node }) => matches?.(node.name)).sort((a, b) => b.width - a.width);
        if (widest) this.zoom(widest.id);
    }
}

/**
 * @param {FlameNode[]} nodes
 * @param {Look} look
 * @param {() => void} searchChanged
 */
export function flameGraph(nodes, look, searchChanged) {
    const status = html("span", { class: "status", role: "status" });
    const update = () => {
        flame.draw();
        fill(status, flame.status());
        searchChanged();
    };
    /** @type {import("viewer/parts/widgets.js").Choice<string>} */
    const frames = choice("frames", FRAME_CHOICES, () => {
        flame.branches = growTree(nodes, frames.chosen() === "all");
        update();
    });
    const flame = new Flame(nodes, look, frames.chosen() === "all");
    const used = new Set(growTree(nodes, true).map(look.colourOf));
    const legend = look.legend.filter(([colour]) => used.has(colour)).map((key) => swatch(...key));
    const toolbar = html(
        "div",
        "toolbar",
        searchBox("Find frames", update, () => flame.zoomToMatch()),
        fill(status, flame.status()),
        nodes.some(({ kind }) => kind === "framework") && frames.element,
        button("Whole run", () => flame.zoom(0)),
    );
    const picture = html("section", "card", flame.element, html("div", "legend", legend));
    return { elements: [toolbar, picture], keys: flame.keys() };
}
