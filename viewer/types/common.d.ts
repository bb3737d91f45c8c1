// The viewer's own types that many modules share.

interface Point {
    x: number;
    y: number;
}
interface Box {
    left: number;
    top: number;
    right: number;
    bottom: number;
}
interface Interval {
    from: number;
    to: number;
}

/** Actions, by the name of their key. One that gives false leaves the key to the browser. */
type Keys = Record<string, () => unknown>;

/** It takes its state from the address when it is made, and keeps the address up to date. */
interface View {
    element: HTMLElement;
    keys?: Keys;
    /** Called once, when it is in the document. */
    start?: () => void;
}

/** The view at the address #id, or #id/more/parts. */
interface Route {
    id: string;
    /** The id of the tab that it belongs to, if it has none of its own. */
    parent?: string;
    title: string;
    badge?: number;
    make: (path: string[]) => View;
}
