// A GPU's power and clock. It serves a diff's page too, so it knows no report.
import { html } from "viewer/parts/dom.js";
import { seriesChart } from "viewer/parts/series.js";
import { UNKNOWN, amount, percent, time } from "viewer/parts/units.js";
import { card, factRow, swatch } from "viewer/parts/widgets.js";

/** @param {Figure} joules */
export function energy(joules) {
    return joules && joules < 100 ? `${joules.toPrecision(3)} J` : amount(joules, "J");
}

/** @param {Figure} khz */
function clock(khz) {
    return khz === null || khz === undefined ? UNKNOWN : amount(1000 * khz, "Hz");
}

/** @param {string | null} words */
function spelt(words) {
    return words && words.replaceAll(" ", ", ").replaceAll("_", " ");
}

/**
 * @param {Power} power
 * @returns {import("viewer/parts/series.js").Series[]} those that have readings
 */
export function powerSeries({ samples }) {
    const readings = (/** @type {"watts" | "sm_clock_khz"} */ field) =>
        samples.map((sample) => ({ start_ns: sample.start_ns, value: sample[field], alarm: spelt(sample.throttles) }));
    return [
        {
            title: "Power",
            colour: "l1",
            format: (/** @type {Figure} */ watts) => amount(watts, "W"),
            readings: readings("watts"),
        },
        { title: "SM clock", colour: "none", format: clock, readings: readings("sm_clock_khz") },
    ].filter((series) => series.readings.filter(({ value }) => value !== null).length > 1);
}

/** @param {Power} power */
function throttling({ throttled_share: share, throttle, throttled_sm_clock_khz: khz }) {
    if (!share) return share === 0 ? "never" : UNKNOWN;
    return `${percent(share)} of the time, by ${spelt(throttle)}, to ${clock(khz)}`;
}

/**
 * @param {string} title
 * @param {Power} power
 */
export function powerCard(title, power) {
    const series = powerSeries(power);
    return card(
        title,
        "Of the whole GPU, as NVML read it: other programs and cuprobe's own work are included.",
        factRow([
            ["Energy", power.energy_joules !== null && `${energy(power.energy_joules)} in ${time(power.measured_ns)}`],
            ["Mean", power.mean_watts !== null && amount(power.mean_watts, "W")],
            ["Peak", amount(power.peak_watts, "W")],
            ["Limit", amount(power.limit_watts, "W")],
            ["Throttled", throttling(power)],
        ]),
        series.map((each) => seriesChart(each)),
        html(
            "div",
            "legend",
            series.map((each) => swatch(each.colour, each.title)),
            power.samples.some(({ throttles }) => throttles) && swatch("warm", "throttled"),
        ),
    );
}
