// Why a kernel is slow: its limiter, the units' loads and the warps' waits. All are of its typical launch.
import { data } from "viewer/data.js";
import { html } from "viewer/parts/dom.js";
import { estimated } from "viewer/parts/totals.js";
import { percent, prose, ratio, time } from "viewer/parts/units.js";
import { familyOf, glyph, markOf } from "viewer/parts/verdicts.js";
import { bar, card, meters, remark } from "viewer/parts/widgets.js";

/** In the order of the report's waits. */
const WAIT_COLOURS = ["dram", "l1", "l2", "compute", "none"];
/** How the meaning of each pipe's metric starts. */
const OF_A_PIPE = "Warp instructions for ";

/** @param {string} text */
function capitalised(text) {
    return /^fp\d/.test(text) ? text : text.charAt(0).toUpperCase() + text.slice(1);
}

/** @param {Figure[]} shares in the order of the report's waits */
export function waitsBar(shares) {
    return bar(...shares.map((share, i) => /** @type {[Figure, string]} */ ([share, WAIT_COLOURS[i]])));
}

/** @param {Kernel} kernel */
export function limiterCard(kernel) {
    const { typical } = kernel;
    if (!kernel.limiter && !kernel.missing_passes) return null;
    const title = kernel.limiter ? `Limiter: ${kernel.limiter_title}` : "The limiter is unknown";
    return html(
        "section",
        "card finding",
        html("h2", "key", kernel.limiter && glyph(markOf(kernel)), title),
        kernel.limiter_evidence && html("p", "", prose(kernel.limiter_evidence)),
        kernel.variant_count > 1 &&
            remark(`Its launches differ. This and the pictures below are of one that takes ${time(typical.time_ns)}.`),
        kernel.missing_passes && remark(`Passes that gave nothing: ${kernel.missing_passes}.`),
    );
}

/**
 * Nothing unless a pass beyond the counting of work ran, as the shares of the roofs then say the same.
 * @param {Kernel} kernel
 */
export function loadsCard(kernel) {
    if (kernel.issue_load === null && kernel.typical.l2_read_bytes === null) return null;
    const rows = data.units
        .map(({ id, title }) => ({ id, title, load: kernel[`${id}_load`] }))
        .filter(({ load }) => load)
        .map(({ id, title, load }) => ({
            name: id === "l1" ? "L1 with shared memory" : capitalised(title),
            fraction: load,
            colour: familyOf(id),
            figure: estimated(kernel.typical, percent(load)),
            remark: id === kernel.typical.unit ? "the busiest" : "",
        }));
    return card("The units' shares", "How busy each was, over the whole GPU and the whole launch.", meters(rows));
}

/**
 * @param {string | false} title
 * @param {Figure[]} shares
 */
function roleWaits(title, shares) {
    const rows = data.waits.map((wait, i) => ({
        name: capitalised(wait.title),
        fraction: shares[i],
        colour: WAIT_COLOURS[i],
        figure: percent(shares[i]),
    }));
    return [title && html("h3", "", title), meters(rows)];
}

/** @param {Kernel} kernel */
export function waitsCard({ consumer_waits: consumer, producer_waits: producer }) {
    const sharesOf = (/** @type {Figures<Wait>} */ role) => data.waits.map(({ id }) => role[id]);
    const hasRoles = sharesOf(producer).some(Boolean);
    return (
        sharesOf(consumer).some(Boolean) &&
        card(
            "What warps wait for",
            hasRoles
                ? "Measured shares of each role's time. A producer mostly waits by design."
                : "Measured shares of the warps' time.",
            roleWaits(hasRoles && "Consumers", sharesOf(consumer)),
            hasRoles ? roleWaits("Producer", sharesOf(producer)) : [],
        )
    );
}

/** @param {Kernel} kernel */
export function instructionsCard(kernel) {
    const fields = new Map(Object.entries(kernel));
    const rows = data.metric_table
        .filter(({ name, meaning }) => meaning.startsWith(OF_A_PIPE) && fields.get(name))
        .map(({ name, meaning }) => ({
            name: meaning.slice(OF_A_PIPE.length),
            fraction: fields.get(name) / fields.get("warp_instructions"),
        }))
        .sort((a, b) => b.fraction - a.fraction)
        .map(({ name, fraction }) => ({
            name: capitalised(name),
            fraction,
            colour: "accent",
            figure: estimated(kernel, percent(fraction)),
        }));
    const lanes = `An instruction has ${estimated(kernel, ratio(kernel.active_lanes))} of 32 lanes active.`;
    return rows.length > 0 && card("Instruction mix", `Of all counted launches. ${lanes}`, meters(rows));
}
