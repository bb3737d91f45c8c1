// Builds elements. Text from a report only ever becomes a text node or an attribute's value.

/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {string | Record<string, string | number | null | undefined>} Attributes A string is the class. */

/**
 * Spells out control characters, and those that would reorder a line.
 * @param {string} text
 */
export function printable(text) {
    return text.replace(
        /(?!\t)[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
        (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`,
    );
}

/**
 * Replaces an element's children.
 * @template {Element} T
 * @param {T} element
 * @param {(Child | Child[])[]} children
 */
export function fill(element, ...children) {
    element.replaceChildren();
    for (const child of children.flat()) {
        if (child) element.append(typeof child === "string" ? printable(child) : child);
    }
    return element;
}

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 */
function describe(element, attributes) {
    for (const [name, value] of Object.entries(typeof attributes === "string" ? { class: attributes } : attributes)) {
        if (value !== null && value !== undefined && value !== "") element.setAttribute(name, printable(String(value)));
    }
    return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
export function html(tag, attributes = "", ...children) {
    return fill(describe(document.createElement(tag), attributes), ...children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
export function svg(tag, attributes = "", ...children) {
    return fill(describe(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes), ...children);
}

/**
 * Where a pointer is, from an element's top left corner.
 * @param {Element} element
 * @param {MouseEvent} event
 * @returns {Point}
 */
export function pointIn(element, event) {
    const box = element.getBoundingClientRect();
    return { x: event.clientX - box.left, y: event.clientY - box.top };
}

/**
 * Replaces an element's children. If the focus was among them, it stays on the element.
 * @param {HTMLElement} element
 * @param {(Child | Child[])[]} children
 */
export function refill(element, ...children) {
    const hadFocus = element.contains(document.activeElement);
    element.tabIndex = -1;
    fill(element, ...children);
    if (hadFocus) element.focus({ preventScroll: true });
}

/**
 * Calls `draw` whenever the element's size or the theme changes.
 * @param {Element} element
 * @param {() => void} draw
 * @returns {() => void} asks for one more call before the next frame
 */
export function keepDrawn(element, draw) {
    let asked = false;
    const drawIfShown = () => {
        asked = false;
        if (element.clientWidth) draw();
    };
    const ask = () => {
        if (!asked) requestAnimationFrame(drawIfShown);
        asked = true;
    };
    new ResizeObserver(drawIfShown).observe(element);
    element.classList.add("drawn");
    element.addEventListener("themechange", ask);
    return ask;
}
