// The comparison that the page holds.
import { pageData } from "viewer/parts/shell.js";

export const data = /** @type {DiffData} */ (pageData());
export const { diff } = data;
