// Starts the page of a report.
import { data } from "viewer/data.js";
import { kernelView } from "viewer/kernel/view.js";
import { startShell } from "viewer/parts/shell.js";
import { rooflineView } from "viewer/roofline/view.js";
import { stacksView } from "viewer/stacks/view.js";
import { timelineView } from "viewer/timeline/view.js";
import { adviceView } from "viewer/views/advice.js";
import { kernelsView } from "viewer/views/kernels.js";
import { memoryView } from "viewer/views/memory.js";
import { overviewView } from "viewer/views/overview.js";
import { operatorsView, rangesView } from "viewer/views/ranges.js";

startShell(data.report.run.command ?? "report", [
    { id: "overview", title: "Overview", make: overviewView },
    { id: "roofline", title: "Roofline", make: rooflineView },
    { id: "timeline", title: "Timeline", make: timelineView },
    { id: "kernels", title: "Kernels", make: kernelsView },
    { id: "kernel", parent: "kernels", title: "Kernel", make: kernelView },
    ...(data.ranges?.rows.length ? [{ id: "ranges", title: "Ranges", make: rangesView }] : []),
    ...(data.operators?.rows.length ? [{ id: "operators", title: "Operators", make: operatorsView }] : []),
    ...(data.flame.length ? [{ id: "stacks", title: "Stacks", make: stacksView }] : []),
    ...(data.report.memory.length ? [{ id: "memory", title: "Memory", make: memoryView }] : []),
    { id: "advice", title: "Advice", badge: data.report.advice.length, make: adviceView },
]);
