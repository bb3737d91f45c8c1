// A strip that shows how busy a GPU was, moment by moment, and with what.
import { paintBox } from "viewer/parts/canvas.js";
import { along } from "viewer/parts/numbers.js";
import { activityEvents } from "viewer/timeline/events.js";
import { kindColours } from "viewer/timeline/kinds.js";

/**
 * Adds an event to the columns that it covers.
 * @param {Float64Array} columns
 * @param {number} from
 * @param {number} to
 */
function cover(columns, from, to) {
    for (let column = Math.max(0, Math.floor(from)); column < Math.min(to, columns.length); column++) {
        columns[column] += Math.min(to, column + 1) - Math.max(from, column);
    }
}

/**
 * For each colour, how much of each column of pixels its events cover.
 * @param {(lane: Lane) => boolean} wanted
 * @param {Interval} window
 * @param {number} width
 * @param {(time: number) => number} clock
 */
export function measureActivity(wanted, window, width, clock = (time) => time) {
    const shown = { from: clock(window.from), to: clock(window.to) };
    const { kind, start, time, lanes } = activityEvents();
    const colours = kindColours();
    const layers = new Map([...new Set(colours)].sort().map((colour) => [colour, new Float64Array(width)]));
    const layerOf = colours.map((colour) => /** @type {Float64Array} */ (layers.get(colour)));
    for (const lane of lanes.filter(wanted)) {
        for (let i = lane.first; i < lane.end; i++) {
            cover(
                layerOf[kind[i]],
                width * along(shown, clock(start[i])),
                width * along(shown, clock(start[i] + time[i])),
            );
        }
    }
    return layers;
}

/**
 * Stacks the colours. Where streams overlap they share the height.
 * @param {import("viewer/parts/canvas.js").Sheet} sheet
 * @param {ReturnType<typeof measureActivity>} layers
 */
export function paintActivity(sheet, layers) {
    for (let x = 0; x < sheet.width; x++) {
        const whole = Math.max(
            1,
            [...layers.values()].reduce((sum, columns) => sum + columns[x], 0),
        );
        let top = sheet.height;
        for (const [colour, columns] of layers) {
            const height = (sheet.height * columns[x]) / whole;
            if (height) paintBox(sheet, colour, x, (top -= height), 1, height);
        }
    }
}
