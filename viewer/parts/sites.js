// Lines of the program, wherever they are named.
import { html } from "viewer/parts/dom.js";

/** @param {Place} place */
export function placeLabel({ file, line, label, function: name }) {
    const base = file?.split("/").pop();
    return label ?? (base ? (line === null ? base : `${base}:${line}`) : (name ?? "(unknown line)"));
}

/**
 * The line, and beside it its text or else its function.
 * @param {Place} place
 */
export function placeCell(place) {
    const label = placeLabel(place);
    return html(
        "span",
        { class: "place", title: place.call_site },
        html("b", "", label),
        " ",
        place.source ? html("code", "", place.source) : place.function !== label && html("small", "", place.function),
    );
}
