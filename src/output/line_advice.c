#include "output/line_advice.h"

#include "output/site_words.h"
#include "text/units.h"

#include <stdio.h>

#define TIME(ns) units_time(ns).text

static const struct {
    const char *id, *title;
    const char *what; /* the GPU waited for, or spent its time on */
    const char *remedy, *native_remedy;
} wordings[ADVICE_RULE_COUNT] = {
    [ADVICE_DATA_LOADER] = {"data_loader", "Waiting for the data loader", "for the next batch",
                            "Load in the background: give the DataLoader num_workers=4 or more and "
                            "pin_memory=True, and copy with non_blocking=True. If it has workers, "
                            "add more, keep them with persistent_workers=True, or make each sample "
                            "cheaper."},
    [ADVICE_HOST_WORK] = {"host_work", "Host work while the GPU waits", "for the host",
                          "Do this work on the GPU, ahead of time in another thread or process, "
                          "or less often."},
    [ADVICE_SYNCHRONISATION] = {"synchronisation", "Synchronisation",
                                "because the host had waited for it and let its queue run empty",
                                "Keep results on the GPU: .item(), .cpu(), printing or testing a "
                                "tensor, and boolean masks all wait for it. Read them once, or "
                                "every so many steps.",
                                "Wait only where the host needs a result; order the rest with "
                                "streams and events."},
    [ADVICE_BLOCKING_COPY] = {"blocking_copy", "Blocking copies",
                              "around copies that held the host up",
                              "Make tensors on the GPU and keep them there, or copy once outside "
                              "the loop; or copy pinned memory with non_blocking=True.",
                              "Keep the data on the GPU, or copy pinned memory with "
                              "cudaMemcpyAsync on a stream of its own."},
    [ADVICE_ALLOCATION] = {"allocation", "Allocation in a loop",
                           "while the host allocated or freed memory",
                           "Reuse buffers, pinned ones too, and do not call empty_cache().",
                           "Allocate once and reuse the buffers, or use cudaMallocAsync."},
    [ADVICE_COMPILATION] = {"compilation", "Compiling or loading code",
                            "while the host compiled or loaded code",
                            "Compile once and keep the compiler's cache. If shapes change, pad "
                            "them or mark them dynamic; TORCH_LOGS=recompiles and "
                            "JAX_LOG_COMPILES=1 say why code is compiled again.",
                            "Load modules, make handles and instantiate graphs once, outside the "
                            "loop."},
    [ADVICE_OTHER_RANK] = {"other_rank", "Waiting for another rank", "for another rank",
                           "Even out the ranks' work, and drop barriers from the loop. The "
                           "slowest rank's idle causes say what holds it up."},
    [ADVICE_LAYOUT_COPY] = {"layout_copy", "Copies that only change a tensor's layout",
                            "copying strided tensors",
                            "Remove .contiguous() where the next operator takes strides, as most "
                            "do; or keep the tensor in the layout that it needs."},
    [ADVICE_ATTENTION] =
        {"attention", "Attention in separate kernels",
         "a softmax between two matrix products, with the scores in memory",
         "Use F.scaled_dot_product_attention, which fuses them: in nn.MultiheadAttention with "
         "need_weights=False, and in transformers with attn_implementation=\"sdpa\"."},
    [ADVICE_ELEMENTWISE_CHAIN] = {"elementwise_chain", "A chain of elementwise kernels",
                                  "elementwise kernels that each read and write whole tensors",
                                  "Fuse them with torch.compile, or use a built-in operator or "
                                  "an optimiser's fused=True."},
};

/* Where inside the site the time went, if that is another place. */
static struct site_words inner_place(const struct idle_row *row) {
    struct site_words words = {""};
    const struct report_stack *stack = row->stack;
    const struct report_frame *inner = stack && stack->site != row->site ? stack->site
                                       : stack                           ? stack->inner_site
                                                                         : NULL;
    if (inner && site_key(inner) != site_key(row->site))
        snprintf(words.text, sizeof words.text, ", most often at %.100s", site_label(inner).text);
    else if (stack && stack->outer_operator)
        snprintf(words.text, sizeof words.text, ", in %.100s",
                 frame_label(stack->outer_operator).text);
    else if (stack && row->cause == IDLE_HOST_WORK && stack->frame != stack->site)
        snprintf(words.text, sizeof words.text, ", most often in %.100s",
                 frame_label(stack->frame).text);
    return words;
}

static void write_idle(struct line_wording *words, const struct advice *advice) {
    const struct idle_row *row = advice->idle;
    char exposed[120] = "";
    if (row->exposed_ns > row->idle_ns / 10)
        snprintf(exposed, sizeof exposed, " Without that, %s of host work would overlap the GPU's.",
                 TIME(row->exposed_ns));
    snprintf(words->evidence, sizeof words->evidence, "The GPU waited %s, in %s, %s%.120s.%s",
             TIME(row->idle_ns), units_plural(row->count, "gap", "gaps").text,
             wordings[advice->rule].what, inner_place(row).text, exposed);
}

static void write_work(struct line_wording *words, const struct advice *advice) {
    const struct report_frame *outer = advice->use ? advice->use->stack->outer_operator : NULL;
    char example[160] = "";
    if (outer && outer->function && outer->detail)
        snprintf(example, sizeof example, ", such as %.50s of %.80s", outer->function,
                 outer->detail);
    snprintf(words->evidence, sizeof words->evidence, "%s went to %s%s.", TIME(advice->work_ns),
             wordings[advice->rule].what, example);
}

struct line_wording line_advice_wording(const struct advice *advice) {
    bool is_python = advice->call_site && advice->call_site->kind == FRAME_PYTHON;
    struct line_wording words = {wordings[advice->rule].id, wordings[advice->rule].title,
                                 wordings[advice->rule].remedy};
    if (!is_python && wordings[advice->rule].native_remedy)
        words.remedy = wordings[advice->rule].native_remedy;
    if (advice->idle && advice->idle->errand == ERRAND_OPTIMIZER)
        words.remedy =
            "Give the optimiser fused=True, which does less for each parameter in Python.";
    if (advice->idle)
        write_idle(&words, advice);
    else
        write_work(&words, advice);
    return words;
}
