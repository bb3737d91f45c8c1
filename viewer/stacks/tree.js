// The tree of a flame graph, with or without the frames of frameworks.

/**
 * @typedef {object} Branch
 * @property {FlameNode} node the first of those that it stands for
 * @property {number} id that node's position
 * @property {Branch | null} parent
 * @property {Branch[]} children the widest first
 * @property {number} time_ns
 * @property {number} before_ns in a diff
 * @property {number} width
 */

/**
 * @param {FlameNode} node
 * @param {number} id
 * @param {Branch | null} parent
 * @returns {Branch}
 */
function sprout(node, id, parent) {
    const branch = { node, id, parent, children: [], time_ns: 0, before_ns: 0, width: 0 };
    parent?.children.push(branch);
    return branch;
}

/**
 * @param {FlameNode[]} nodes each after its parent; the first is the root
 * @param {boolean} withFrameworks if not, what they call hangs from their callers
 * @returns {Branch[]} for each node its branch, or the one that it is folded into
 */
export function growTree(nodes, withFrameworks) {
    /** @type {Branch[]} */
    const branches = [];
    /** @type {Map<string, Branch>} */
    const byPath = new Map();
    nodes.forEach((node, id) => {
        const parent = branches[node.parent ?? -1] ?? null;
        if (parent && node.kind === "framework" && !withFrameworks) return void branches.push(parent);
        const path = `${parent?.id} ${node.kind} ${node.kernel} ${node.name}`;
        const branch = byPath.get(path) ?? sprout(node, id, parent);
        byPath.set(path, branch);
        branch.time_ns += node.time_ns;
        branch.before_ns += node.before_ns ?? 0;
        branch.width = branch.time_ns + branch.before_ns;
        branches.push(branch);
    });
    for (const { children } of byPath.values()) children.sort((a, b) => b.width - a.width);
    return branches;
}

/**
 * The time of the branches that pass a test, with none counted twice.
 * @param {Branch} root
 * @param {(branch: Branch) => boolean} wanted
 */
export function timeWhere(root, wanted) {
    let ns = 0;
    for (const open = [root]; open.length;) {
        const branch = /** @type {Branch} */ (open.pop());
        if (wanted(branch)) ns += branch.time_ns;
        else open.push(...branch.children);
    }
    return ns;
}
