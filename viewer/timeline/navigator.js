// The timeline's state, and the moves that change it.
import { clamp, scaled, shifted } from "viewer/parts/numbers.js";
import { allEvents, extent, linkedTo, spanOf } from "viewer/timeline/events.js";
import { allBands, nearest, placeOf } from "viewer/timeline/rows.js";

const SHORTEST_NS = 50;
const MARGIN = 1.02;

/** What paint.js calls a scene. */
export class Navigator {
    /** @param {(choiceChanged: boolean) => void} changed */
    constructor(changed) {
        const { from, to } = extent();
        this.changed = changed;
        this.bands = allBands();
        this.rows = this.bands.flatMap((band) => band.rows);
        this.whole = scaled({ from, to: Math.max(to, from + SHORTEST_NS) }, MARGIN);
        this.window = this.whole;
        this.scroll = 0;
        /** @type {boolean[] | null} */
        this.matches = null;
        /** @type {number | null} */
        this.selected = null;
        /** @type {number[]} */
        this.linked = [];
        /** @type {Interval | null} */
        this.measured = null;
    }

    /** @param {Interval} wanted */
    show(wanted) {
        const length = clamp(wanted.to - wanted.from, SHORTEST_NS, this.whole.to - this.whole.from);
        const from = clamp((wanted.from + wanted.to - length) / 2, this.whole.from, this.whole.to - length);
        this.window = { from, to: from + length };
        this.changed(false);
    }

    /**
     * @param {number} factor
     * @param {number} anchor
     */
    zoom(factor, anchor = 0.5) {
        this.show(scaled(this.window, Math.max(factor, SHORTEST_NS / (this.window.to - this.window.from)), anchor));
    }

    /** @param {number} fraction */
    pan(fraction) {
        this.show(shifted(this.window, fraction));
    }

    /**
     * Selects an event, and pans to it if it is out of sight.
     * @param {number | null} event
     */
    select(event) {
        this.selected = event;
        this.linked = event === null ? [] : linkedTo(event);
        const { from, to } = event === null ? this.window : spanOf(event);
        const half = (this.window.to - this.window.from) / 2;
        if (to < this.window.from || from > this.window.to) this.show({ from: from - half, to: from + half });
        this.changed(true);
    }

    /** @param {Interval | null} span */
    measure(span) {
        this.measured = span && span.to > span.from ? { from: Math.round(span.from), to: Math.round(span.to) } : null;
        this.changed(true);
    }

    /** Stretches what is measured over the selected event. */
    measureSelected() {
        if (this.selected === null) return;
        const own = spanOf(this.selected);
        const { from, to } = this.measured ?? own;
        this.measure({ from: Math.min(from, own.from), to: Math.max(to, own.to) });
    }

    /** @param {Interval} span */
    showAround({ from, to }) {
        const margin = Math.max(to - from, 1000);
        this.show({ from: from - margin, to: to + margin });
    }

    /** Zooms to what is measured, or else to the selected event. */
    frame() {
        if (this.measured) this.show(scaled(this.measured, MARGIN));
        else if (this.selected !== null) this.showAround(spanOf(this.selected));
    }

    /**
     * Selects an event and zooms to it.
     * @param {number} event
     */
    goTo(event) {
        this.showAround(spanOf(event));
        this.select(event);
    }

    /**
     * Selects a neighbour: some events along the row, or the nearest one some rows down.
     * @param {number} events
     * @param {number} rows
     */
    step(events, rows) {
        if (this.selected === null) return this.select(nearest(this.rows[0], this.window.from).event);
        const { row, position } = placeOf(this.rows, this.selected);
        const { from, to } = spanOf(this.selected);
        const next = this.rows[this.rows.indexOf(row) + rows] ?? row;
        this.select(
            next === row ? (row.events[position + events] ?? this.selected) : nearest(next, (from + to) / 2).event,
        );
    }

    /** Selects the next event that matches the search, and after the last the first. */
    nextMatch() {
        const { kind, start } = allEvents();
        const current = this.selected;
        const precedes = (/** @type {number} */ a, /** @type {number} */ b) => (start[a] - start[b] || a - b) < 0;
        let first = null;
        let next = null;
        for (let i = 0; this.matches && i < kind.length; i++) {
            if (!this.matches[kind[i]] || Number.isNaN(start[i])) continue;
            if (first === null || precedes(i, first)) first = i;
            if (current !== null && precedes(current, i) && (next === null || precedes(i, next))) next = i;
        }
        this.select(next ?? first);
    }
}
