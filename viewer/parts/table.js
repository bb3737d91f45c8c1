// A table that sorts by any column and shows its rows a batch at a time.
import { remember, setting } from "viewer/parts/address.js";
import { fill, html } from "viewer/parts/dom.js";
import { count } from "viewer/parts/units.js";
import { button } from "viewer/parts/widgets.js";

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => import("viewer/parts/dom.js").Child | import("viewer/parts/dom.js").Child[]} cell
 * @property {(row: Row) => Figure | string} [key] what it sorts by
 * @property {string} [style] classes: name takes the spare width, text is left-aligned, picture goes on narrow screens
 * @property {string} [hint]
 */

const BATCH = 200;

/**
 * Numbers fall and names rise, unless `direction` is -1. The unknown always comes last.
 * @param {Figure | string} a
 * @param {Figure | string} b
 * @param {number} direction
 */
function compare(a, b, direction) {
    if (typeof a === "number" && typeof b === "number") return direction * (b - a);
    if (typeof a === "string" && typeof b === "string") return direction * a.localeCompare(b);
    return Number((a ?? null) === null) - Number((b ?? null) === null);
}

/**
 * Lets a table that is too wide be scrolled, by the keyboard too, and shows that there is more of it.
 * @param {HTMLElement} table
 */
export function scrolling(table) {
    const box = html("div", "table-scroll", table);
    const update = () => {
        const beyond = box.scrollWidth - box.clientWidth;
        if (beyond > 1) box.tabIndex = 0;
        else box.removeAttribute("tabindex");
        box.classList.toggle("more-left", box.scrollLeft > 0);
        box.classList.toggle("more-right", box.scrollLeft < beyond - 1);
    };
    const observer = new ResizeObserver(update);
    observer.observe(box);
    observer.observe(table);
    box.addEventListener("scroll", update);
    return html("div", "table-frame", box);
}

/** @template Row */
export class Table {
    /**
     * @param {Column<Row>[]} columns
     * @param {Row[]} rows
     * @param {number} shown how many rows to start with
     */
    constructor(columns, rows, shown = BATCH) {
        this.columns = columns;
        this.rows = rows;
        this.shown = shown;
        /** @type {Column<Row> | null} */
        this.sorter = null;
        this.direction = 1;
        this.isInAddress = false;
        this.head = html(
            "tr",
            "",
            columns.map((column) => this.heading(column)),
        );
        this.body = html("tbody");
        this.foot = html("div", "table-foot");
        const figures = columns.filter(({ style }) => !/name|picture/.test(style ?? ""));
        const table = html("table", { style: `--figures: ${figures.length}` }, html("thead", "", this.head), this.body);
        this.element = html("div", "", scrolling(table), this.foot);
        this.show(rows);
    }

    /** @param {Column<Row>} column */
    heading(column) {
        const cell = html("th", { class: column.style, title: column.hint, scope: "col" });
        return fill(cell, column.key ? button(column.title, () => this.turn(column), "plain") : column.title);
    }

    /** For a view's main table: takes its order from the address, and keeps it there. */
    sortedByAddress() {
        const [, sign, title] = /^(-?)(.*)/s.exec(setting("sort") ?? "") ?? [];
        this.isInAddress = true;
        this.sorter = this.columns.find((column) => column.key && column.title === title) ?? null;
        this.direction = sign ? -1 : 1;
        return this;
    }

    /**
     * A third click brings back the rows' own order.
     * @param {Column<Row>} column
     */
    turn(column) {
        this.direction = this.sorter === column ? -this.direction : 1;
        this.sorter = this.sorter === column && this.direction === 1 ? null : column;
        if (this.isInAddress) remember({ sort: this.sorter && (this.direction < 0 ? "-" : "") + column.title });
        this.show(this.rows);
    }

    markSorter() {
        const rises = this.rows.some((row) => typeof this.sorter?.key?.(row) === "string") === (this.direction === 1);
        this.columns.forEach((column, i) => {
            if (column === this.sorter)
                this.head.cells[i].setAttribute("aria-sort", rises ? "ascending" : "descending");
            else this.head.cells[i].removeAttribute("aria-sort");
        });
    }

    /** The button that was pressed goes, so the focus moves to the first new row. */
    showMore() {
        const first = this.shown;
        this.shown += BATCH;
        this.show(this.rows);
        this.body.rows[first].tabIndex = -1;
        this.body.rows[first].focus({ preventScroll: true });
    }

    /** Follows the first row's link. */
    openFirst() {
        this.body.querySelector("a")?.click();
    }

    /** @param {Row[]} rows */
    show(rows) {
        this.rows = rows;
        this.markSorter();
        const key = this.sorter?.key;
        const sorted = key ? [...rows].sort((a, b) => compare(key(a), key(b), this.direction)) : rows;
        fill(
            this.body,
            sorted.slice(0, this.shown).map((row) =>
                html(
                    "tr",
                    "",
                    this.columns.map((column) =>
                        html("td", { class: column.style, "data-title": column.title }, column.cell(row)),
                    ),
                ),
            ),
        );
        const hidden = rows.length - this.shown;
        const more = hidden > BATCH ? `Show ${BATCH} more of ${count(hidden)}` : `Show ${hidden} more`;
        fill(this.foot, !rows.length && "Nothing matches.", hidden > 0 && button(more, () => this.showMore()));
    }
}
