// Starts the page that compares two reports.
import { data, diff } from "viewer/diff/data.js";
import { gaugesView, hasGauges } from "viewer/diff/gauges.js";
import { stacksView } from "viewer/diff/stacks.js";
import { summaryView } from "viewer/diff/summary.js";
import { startShell } from "viewer/parts/shell.js";

startShell(`${diff.before.file} → ${diff.after.file}`, [
    { id: "diff", title: "Diff", make: summaryView },
    ...(data.flame.length ? [{ id: "stacks", title: "Stacks", make: stacksView }] : []),
    ...(hasGauges ? [{ id: "memory", title: "Memory and power", make: gaugesView }] : []),
]);
