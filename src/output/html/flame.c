#include "output/html/flame.h"

#include "base/hash.h"
#include "output/records/json.h"
#include "output/site_words.h"

/* Of all GPU time. Narrower nodes are left out, which bounds the size of the page. */
static const double LEAST_SHARE = 1e-4;

struct node {
    size_t parent;
    const struct report_frame *frame; /* NULL for the root, and for a kernel or a transfer */
    const char *leaf_name;
    bool is_transfer;
    int64_t kernel; /* its row, or UNKNOWN */
    int64_t time_ns[2];
    int64_t position; /* among those written */
};

struct tree {
    VEC(struct node) nodes; /* each after its parent */
    struct map by_name, by_stack, kernel_rows;
    VEC(const struct report_stack *) path;
    bool ignores_places; /* an edit moves lines, and a second build may have another name */
};

static struct site_words label_of(const struct tree *tree, struct report_frame frame) {
    if (tree->ignores_places && frame.function)
        frame.path = frame.binary = NULL;
    return frame_label(&frame);
}

/* Finds or adds the child like `node`. -1 when memory runs out. */
static ptrdiff_t child_like(struct tree *tree, struct node node, const char *name) {
    uint64_t key = hash_pair(hash_pair(node.parent, node.kernel), hash_text(name));
    ptrdiff_t child = map_position(&tree->by_name, key);
    if (child < 0 || ((size_t)child + 1 == tree->nodes.count && !VEC_PUSH(&tree->nodes, node)))
        return -1;
    return child + 1;
}

static ptrdiff_t node_of_stack(struct tree *tree, const struct report_stack *stack) {
    const uint64_t *known = NULL;
    for (; stack && !(known = map_find(&tree->by_stack, (uintptr_t)stack)); stack = stack->caller)
        if (!VEC_PUSH(&tree->path, stack))
            return -1;
    ptrdiff_t node = known ? (ptrdiff_t)*known : 0;
    while (tree->path.count) {
        stack = tree->path.items[--tree->path.count];
        node = child_like(tree, (struct node){node, stack->frame, .kernel = UNKNOWN},
                          label_of(tree, *stack->frame).text);
        if (node < 0 || !map_put(&tree->by_stack, (uintptr_t)stack, node))
            return -1;
    }
    return node;
}

static bool add_uses(struct tree *tree, const struct profile *profile, size_t side) {
    VEC_EACH (use, &profile->sites.uses) {
        if (use->time_ns <= 0)
            continue;
        const uint64_t *row = map_find(&tree->kernel_rows, (uintptr_t)use->kernel);
        const char *name = use_label(profile, use);
        ptrdiff_t caller = node_of_stack(tree, use->stack);
        struct node leaf = {caller, NULL, name, !use->kernel, row ? (int64_t)*row : UNKNOWN};
        ptrdiff_t node = caller < 0 ? -1 : child_like(tree, leaf, name ? name : "");
        if (node < 0)
            return false;
        add_known(&tree->nodes.items[node].time_ns[side], use->time_ns);
    }
    return true;
}

/* A kernel that ran on several GPUs leads to the row in which it took longest. */
static bool note_kernel_rows(struct tree *tree, const struct profile *profile) {
    for (size_t row = profile->kernels.count; row--;)
        if (!map_put(&tree->kernel_rows, (uintptr_t)profile->kernels.items[row].kernel, row))
            return false;
    return true;
}

static const char *kind_of(const struct node *node) {
    static const char *const owners[OWNER_COUNT] = {
        [OWNER_FRAMEWORK] = "framework", [OWNER_LIBRARY] = "library", [OWNER_USER] = "own"};
    if (!node->frame)
        return node->is_transfer ? "transfer" : "kernel";
    if (node->frame->kind == FRAME_PYTHON || node->frame->kind == FRAME_NATIVE)
        return owners[node->frame->owner];
    return node->frame->kind == FRAME_MODULE ? "module" : "operator";
}

static void write_node(FILE *json, const struct tree *tree, const struct node *node) {
    struct site_words label = {"All GPU time"}, source = site_source(node->frame);
    bool is_root = node == tree->nodes.items;
    struct record record = {0};
    if (node->frame)
        label = label_of(tree, *node->frame);
    record_whole(&record, "parent", is_root ? UNKNOWN : tree->nodes.items[node->parent].position);
    record_text(&record, "name", node->leaf_name ? node->leaf_name : label.text);
    record_text(&record, "kind", is_root ? "root" : kind_of(node));
    record_whole(&record, "kernel", node->kernel);
    record_whole(&record, "time_ns", node->time_ns[0]);
    if (node->time_ns[1])
        record_whole(&record, "before_ns", node->time_ns[1]);
    if (*source.text && !tree->ignores_places)
        record_text(&record, "source", source.text);
    json_write_item(json, &record, node->position);
}

static double width_of(const struct node *node) {
    return (double)node->time_ns[0] + (double)node->time_ns[1];
}

static void write_tree(FILE *json, struct tree *tree) {
    struct node *nodes = tree->nodes.items;
    for (size_t i = tree->nodes.count; --i;)
        for (size_t side = 0; side < 2; side++)
            add_known(&nodes[nodes[i].parent].time_ns[side], nodes[i].time_ns[side]);
    int64_t position = 0;
    VEC_EACH (node, &tree->nodes) {
        if (width_of(node) <= LEAST_SHARE * width_of(nodes))
            continue;
        node->position = position++;
        write_node(json, tree, node);
    }
}

bool html_write_flame(FILE *json, const struct profile *profile, const struct profile *before,
                      struct error *error) {
    struct tree tree = {.ignores_places = before};
    bool done = VEC_PUSH(&tree.nodes, (struct node){.kernel = UNKNOWN}) &&
                (before || note_kernel_rows(&tree, profile)) && add_uses(&tree, profile, 0) &&
                (!before || add_uses(&tree, before, 1));
    json_start_list(json, "flame");
    if (done && (profile->sites.has_frames || (before && before->sites.has_frames)))
        write_tree(json, &tree);
    fputc(']', json);
    VEC_FREE(&tree.nodes);
    VEC_FREE(&tree.path);
    map_free(&tree.by_name);
    map_free(&tree.by_stack);
    map_free(&tree.kernel_rows);
    return done || FAIL_NO_MEMORY(error);
}
