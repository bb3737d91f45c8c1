// Shows the view that the address names, and brings back those that were left just as they were.
import { readAddress, writtenAddress } from "viewer/parts/address.js";
import { fill, html } from "viewer/parts/dom.js";
import { hideTooltip } from "viewer/parts/tooltip.js";

const MOST_KEPT = 30;

/**
 * An element that leaves the document loses its scroll and its focus.
 * @param {HTMLElement} element
 * @returns {() => void} gives them back
 */
function notePlace(element) {
    const { activeElement: focused, documentElement: page } = document;
    const scrolls = [page, ...element.querySelectorAll("*")]
        .filter((each) => each === page || each.scrollTop || each.scrollLeft)
        .map((each) => ({ each, left: each.scrollLeft, top: each.scrollTop }));
    return () => {
        for (const { each, left, top } of scrolls) each.scrollTo(left, top);
        if (focused instanceof HTMLElement && element.contains(focused)) focused.focus({ preventScroll: true });
    };
}

export class Stage {
    /** @param {Route[]} routes the first is the default */
    constructor(routes) {
        this.routes = routes;
        this.element = html("main");
        /** @type {{route: Route, view: View} | null} */
        this.shown = null;
        /** @type {Map<string, {route: Route, view: View, restore: () => void}>} by address, the oldest first */
        this.left = new Map();
        history.scrollRestoration = "manual";
    }

    leave() {
        if (!this.shown) return;
        this.left.delete(writtenAddress());
        this.left.set(writtenAddress(), { ...this.shown, restore: notePlace(this.shown.view.element) });
        if (this.left.size > MOST_KEPT) this.left.delete([...this.left.keys()][0]);
    }

    /** @param {Route} route */
    lastAddressOf(route) {
        return [...this.left].filter(([, each]) => each.route === route).pop()?.[0] || `#${route.id}`;
    }

    follow() {
        this.leave();
        const [id, ...path] = readAddress();
        const route = this.routes.find((each) => each.id === id) ?? this.routes[0];
        // Only Back and Forward lead to an entry of the history that has a state.
        const kept = (history.state !== null || !route.parent) && this.left.get(writtenAddress());
        history.replaceState("seen", "");
        const view = kept ? kept.view : route.make(path);
        this.left.delete(writtenAddress());
        this.shown = { route, view };
        hideTooltip();
        fill(this.element, view.element);
        view.element.tabIndex = -1;
        view.element.focus({ preventScroll: true });
        scrollTo(0, 0);
        if (kept) kept.restore();
        else view.start?.();
        return route;
    }
}
