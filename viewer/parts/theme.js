// Light or dark: the system's, unless the reader chose the other.

const KEY = "cuprobe-theme";
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

function systemTheme() {
    return prefersDark.matches ? "dark" : "light";
}

/**
 * A sandboxed frame has no storage, and throws.
 * @template T
 * @param {(storage: Storage) => T} use
 */
function withStorage(use) {
    try {
        return use(localStorage);
    } catch (refusal) {
        return null;
    }
}

/** @param {string} theme */
function show(theme) {
    document.documentElement.dataset.theme = theme;
    for (const element of document.querySelectorAll(".drawn")) element.dispatchEvent(new Event("themechange"));
}

export function switchTheme() {
    const theme = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
    withStorage((storage) => (theme === systemTheme() ? storage.removeItem(KEY) : storage.setItem(KEY, theme)));
    show(theme);
}

export function startTheme() {
    const follow = () => show(withStorage((storage) => storage.getItem(KEY)) ?? systemTheme());
    prefersDark.addEventListener("change", follow);
    follow();
}
