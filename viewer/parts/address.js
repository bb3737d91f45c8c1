// The address, #view/path?settings. It holds what is needed to show the same again in another tab.

/** Browsers refuse a page that rewrites its address more often than about ten times a second. */
const REWRITE_MS = 150;

let path = [""];
let settings = new URLSearchParams();
let written = "";
let resting = 0;

function write() {
    const query = settings.toString().replaceAll("%2C", ",");
    const wanted = `#${path.join("/")}${query && "?"}${query}`;
    if (wanted === written || location.hash !== written) return false;
    // In a notebook's frame, a bare "#..." would lead to the notebook.
    history.replaceState(history.state, "", location.href.split("#")[0] + wanted);
    written = location.hash;
    return true;
}

function writeSoon() {
    if (resting || !write()) return;
    resting = setTimeout(() => {
        resting = 0;
        writeSoon();
    }, REWRITE_MS);
}

/**
 * Takes in the browser's address, after it has changed.
 * @returns {string[]} the view's id, and its path
 */
export function readAddress() {
    clearTimeout(resting);
    resting = 0;
    written = location.hash;
    const [, place, query] = /^#?([^?]*)(.*)/s.exec(written) ?? [];
    path = place.split("/");
    settings = new URLSearchParams(query);
    return path;
}

/** As the browser's history has it for the view that is shown. */
export function writtenAddress() {
    return written;
}

/** @param {string} name */
export function setting(name) {
    return settings.get(name);
}

/**
 * The numbers of a setting such as 3,14; none if any is not a number.
 * @param {string} name
 */
export function numbersIn(name) {
    const numbers = setting(name)?.split(",").map(parseFloat) ?? [];
    return numbers.every(Number.isFinite) ? numbers : [];
}

/**
 * @param {Record<string, string | number | number[] | null>} changes null and what is empty drop a setting
 * @param {(string | number)[]} [newPath]
 */
export function remember(changes, newPath) {
    for (const [name, value] of Object.entries(changes)) {
        if (String(value ?? "")) settings.set(name, String(value));
        else settings.delete(name);
    }
    if (newPath) path = [path[0], ...newPath.map(String)];
    writeSoon();
}

/**
 * Goes to another address, from which Back leads to this one as it is now.
 * @param {string} address
 */
export function visit(address) {
    if (resting) write();
    location.hash = address;
}
