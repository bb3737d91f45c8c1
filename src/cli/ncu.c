#include "peers/layouts/ncu.h"

#include "base/files.h"
#include "cli/commands.h"
#include "cli/peer_plan.h"
#include "cli/roofline.h"
#include "cli/trace.h"
#include "output/terminal/summary.h"
#include "peers/caveats.h"
#include "peers/layouts/ncu_metrics.h"
#include "peers/layouts/ncu_sections.h"
#include "peers/layouts/ncu_unasked.h"
#include "peers/ncu_flags.h"
#include "peers/outputs.h"
#include "peers/request.h"
#include "peers/selection.h"
#include "text/printable.h"

#include <inttypes.h>

struct job {
    const struct peer_line *line;
    struct selection selection;
    struct metric_request request;
    struct ncu_layout layout;
    struct peer_plan plan;
    FILE *log;
};

static bool read_ranges(const struct peer_line *line, struct selection *selection,
                        struct error *error) {
    VEC_EACH (given, &line->given)
        if ((given->row == NCU_NVTX_INCLUDE || given->row == NCU_NVTX_EXCLUDE) &&
            !selection_add_range(selection, given->value, given->row == NCU_NVTX_EXCLUDE, error))
            return false;
    return true;
}

static bool read_selection(const struct peer_line *line, struct selection *selection,
                           struct error *error) {
    static const char *const bases[] = {[SPELL_FUNCTION] = "function",
                                        [SPELL_DEMANGLED] = "demangled",
                                        [SPELL_MANGLED] = "mangled",
                                        NULL};
    static const char *const scopes[] = {[COUNT_IN_PROCESS] = "global",
                                         [COUNT_ON_GPU] = "per-gpu",
                                         [COUNT_IN_SHAPE] = "per-launch-config",
                                         NULL};
    static const char *const processes[] = {"all", "application-only", NULL};
    static const char *const owners[] = {"thread", "process", NULL};
    const char *name = peer_value(line, NCU_KERNEL), *regex = peer_value(line, NCU_KERNEL_REGEX);
    const char *id = peer_value(line, NCU_KERNEL_ID), *devices = peer_value(line, NCU_DEVICES);
    int base = peer_choice(line, NCU_NAME_BASE, bases, error);
    int scope = peer_choice(line, NCU_FILTER_MODE, scopes, error);
    int which = peer_choice(line, NCU_PROCESSES, processes, error);
    int owner = peer_choice(line, NCU_NVTX_SCOPE, owners, error);
    if (base < 0 || scope < 0 || which < 0 || owner < 0)
        return false;
    if (!!name + !!regex + !!id > 1)
        return FAIL(error, "--kernel-name, --kernel-regex and --kernel-id exclude each other");
    *selection = (struct selection){.spelling = base,
                                    .scope = scope,
                                    .is_first_process_only = which,
                                    .ranges_cross_threads = owner};
    return (!(name || regex) || selection_set_name(selection, name ? name : regex, regex, error)) &&
           (!id || selection_set_id(selection, id, false, error)) &&
           (!devices || selection_set_devices(selection, devices, error)) &&
           peer_number(line, NCU_SKIP, &selection->skip, error) &&
           peer_number(line, NCU_SKIP_BEFORE_MATCH, &selection->skip_before_match, error) &&
           peer_number(line, NCU_COUNT, &selection->limit, error) &&
           read_ranges(line, selection, error);
}

static bool names_metrics(const struct peer_line *line) {
    return peer_value(line, NCU_METRICS) || peer_value(line, NCU_SECTION) ||
           peer_value(line, NCU_SET);
}

static bool read_metrics(const struct peer_line *line, struct metric_request *request,
                         struct error *error) {
    if (!names_metrics(line))
        return request_ncu_set(request, "basic", error);
    return peer_each_item(line, NCU_METRICS, request_ncu_metric, request, error) &&
           request_complete_flops(request, error) &&
           peer_each_item(line, NCU_SET, request_ncu_set, request, error) &&
           peer_each_item(line, NCU_SECTION, request_ncu_section, request, error) &&
           (request->chosen.count || request_ncu_metric(request, "gpu__time_duration.sum", error));
}

/* What the raw page has beside the metrics of a run. An import that names metrics has just those.
 */
static bool add_unasked(struct job *job, struct error *error) {
    struct metric_request *request = &job->request;
    bool wants_roll_ups = !peer_value(job->line, NCU_NO_EXTRA_SUFFIXES);
    if (!job->layout.is_raw)
        return true;
    return ((!wants_roll_ups || ncu_add_roll_ups(&request->catalogue, &request->chosen)) &&
            ncu_add_unasked(&request->catalogue, &request->chosen)) ||
           FAIL_NO_MEMORY(error);
}

static bool read_page(const struct peer_line *line, struct ncu_layout *layout,
                      struct error *error) {
    enum {
        DETAILS,
        RAW,
        SOURCE,
        SESSION
    };
    enum {
        NO_SUMMARY,
        PER_KERNEL,
        PER_GPU,
        PER_NVTX
    };
    enum {
        HEADER,
        BODY,
        ALL
    };
    static const char *const pages[] = {"details", "raw", "source", "session", NULL};
    static const char *const summaries[] = {"none", "per-kernel", "per-gpu", "per-nvtx", NULL};
    static const char *const parts[] = {"header", "body", "all", NULL};
    int page = peer_choice(line, NCU_PAGE, pages, error);
    int summary = peer_choice(line, NCU_SUMMARY, summaries, error);
    int part =
        peer_value(line, NCU_ALL_DETAILS) ? ALL : peer_choice(line, NCU_DETAILS, parts, error);
    if (page < 0 || summary < 0 || part < 0)
        return false;
    if (page == SOURCE || page == SESSION)
        say("--page %s gives the details page. `cuprobe report --by line` has figures by line",
            pages[page]);
    if (summary == PER_NVTX)
        say("--print-summary per-nvtx sums by kernel. `cuprobe report --by range` sums by range");
    layout->is_raw = page == RAW;
    layout->is_summary = summary != NO_SUMMARY;
    layout->is_by_gpu = summary == PER_GPU;
    layout->hides_headers = part == BODY;
    layout->shows_bodies = part != HEADER;
    return true;
}

static bool read_layout(const struct peer_line *line, struct ncu_layout *layout,
                        struct error *error) {
    static const char *const units[] = {"auto", "base", NULL};
    static const char *const titles[] = {
        [BY_LABEL] = "label", [BY_NAME] = "name", [BY_LABEL_AND_NAME] = "label-name", NULL};
    static const char *const bases[] = {"demangled", "function", "mangled", NULL};
    static const enum spelling spellings[] = {SPELL_DEMANGLED, SPELL_FUNCTION, SPELL_MANGLED};
    int unit = peer_choice(line, NCU_UNITS, units, error);
    int title = peer_choice(line, NCU_METRIC_NAME, titles, error);
    int base = peer_choice(line, NCU_PRINT_BASE, bases, error);
    if (unit < 0 || title < 0 || base < 0)
        return false;
    bool is_csv = peer_value(line, NCU_CSV), is_import = peer_value(line, NCU_IMPORT);
    *layout = (struct ncu_layout){.is_csv = is_csv,
                                  .scales_units =
                                      peer_value(line, NCU_UNITS) ? !unit : !is_csv || is_import,
                                  .shows_decimals = peer_value(line, NCU_DECIMALS),
                                  .title = title,
                                  .spelling = spellings[base]};
    return read_page(line, layout, error);
}

static bool print_launches(struct job *job, const struct profile *profile, launch_list *launches,
                           struct error *error) {
    metric_list *metrics = &job->request.chosen;
    if (!selection_apply(&job->selection, profile, launches, error))
        return false;
    metrics_find_readings(metrics, profile->report);
    ncu_arrange(metrics, job->layout);
    fflush(job->log);
    peer_say_warnings(profile, metrics_needs(metrics) ? launches : NULL);
    caveats_say(profile->report, launches, metrics,
                !job->layout.is_raw && job->layout.title != BY_NAME);
    if (!launches->count)
        fputs("==WARNING== No kernels were profiled.\n", job->log);
    return !launches->count || ncu_print(profile, launches, metrics, job->layout, job->log, error);
}

static void keep_options(void *job, struct store_writer *store) {
    peer_store(((struct job *)job)->line, NCU_EXPORT, store);
}

static void print_progress(const struct job *job, const struct report *report, const char *path) {
    VEC_EACH (process, &report->processes) {
        if (!process->backend)
            continue;
        fprintf(job->log, "==PROF== Connected to process %" PRId64 " (", process->pid);
        printable_write(job->log, spell_process(process).text, NULL, NULL);
        fprintf(job->log, ")\n==PROF== Disconnected from process %" PRId64 "\n", process->pid);
    }
    char *whole = peer_value(job->line, NCU_EXPORT) ? realpath(path, NULL) : NULL;
    if (whole)
        fprintf(job->log, "==PROF== Report: %s\n", whole);
    free(whole);
}

static bool show_run(void *context, const char *path, struct error *error) {
    struct job *job = context;
    bool is_exported = peer_value(job->line, NCU_EXPORT);
    struct profile *profile = profile_open(path, error);
    launch_list launches = {0};
    bool done = profile;
    if (done && !peer_value(job->line, NCU_QUIET))
        print_progress(job, profile->report, path);
    if (done && (!is_exported || peer_value(job->line, NCU_PAGE)))
        done = launches_load(profile->report, &launches, error) &&
               print_launches(job, profile, &launches, error);
    else if (done && !peer_value(job->line, NCU_QUIET))
        done = output_summary(path, stderr, error);
    if (done && is_exported)
        say("the report is %s. It is in cuprobe's format, which Nsight's window cannot open: see "
            "it with `cuprobe ncu -i` or `cuprobe report --open`",
            path);
    VEC_FREE(&launches);
    profile_close(profile);
    return done;
}

static bool read_options(struct job *job, struct profiling_options *options, struct error *error) {
    enum {
        BY_KERNEL_REPLAY,
        BY_APPLICATION_REPLAY
    };
    static const char *const replays[] = {"kernel", "application", "range", "app-range", NULL};
    const struct peer_line *line = job->line;
    const char *export = peer_value(line, NCU_EXPORT);
    int replay = peer_choice(line, NCU_REPLAY, replays, error);
    bool from_start = true, keeps_source = false;
    if (replay < 0 || !peer_switch(line, NCU_FROM_START, &from_start, error) ||
        !peer_switch(line, NCU_IMPORT_SOURCE, &keeps_source, error) ||
        (export && !(options->report_path = peer_file_name(export, 'i', ".ncu-rep", error))))
        return false;
    if (replay > BY_APPLICATION_REPLAY)
        say("--replay-mode %s has no effect: each launch has a result of its own", replays[replay]);
    options->overwrites = peer_value(line, NCU_FORCE);
    options->runs_twice = replay == BY_APPLICATION_REPLAY;
    options->omits_roofs = !export;
    if (peer_value(line, NCU_IMPORT_SOURCE))
        options->target.source = keeps_source ? SOURCE_TEXT : SOURCE_NOTHING;
    options->target.start_paused = !from_start;
    /* No counters for the default set: they cost some 30 ms a launch, and mostly need a privilege.
     */
    return peer_program(line, &options->target.argv, error) &&
           peer_plan_add(&job->plan, &job->request.chosen, names_metrics(line), options, error) &&
           (!peer_plan_has_replays(options) ||
            selection_add_rules(&job->selection, &options->target.rules, error));
}

static int profile_program(struct job *job) {
    struct profiling_options options = {.front_end =
                                            &(struct front_end){keep_options, show_run, job}};
    struct error error;
    int status;
    if (!read_metrics(job->line, &job->request, &error) || !add_unasked(job, &error) ||
        !read_options(job, &options, &error))
        status = say_failure(&error, EXIT_MISUSE);
    else
        status = peer_plan_has_replays(&options) ? roofline_run(&options) : trace_run(&options);
    profiling_options_free(&options);
    return status;
}

/* First by the options of the run, then by those of the import. */
static int import_report(struct job *job, const char *path) {
    struct peer_line recorded = {.peer = &ncu_peer};
    struct selection chosen = {0};
    launch_list launches = {0};
    struct error error;
    if (job->line->operands.count || peer_value(job->line, NCU_EXPORT)) {
        say("--import goes with neither a program nor --export");
        return EXIT_MISUSE;
    }
    struct profile *profile = profile_open(path, &error);
    job->request.is_quiet = !names_metrics(job->line);
    /* The parts of a merged report each chose among their own launches. */
    bool done =
        profile && peer_recall(&recorded, profile->report, &error) &&
        (profile->report->run.is_merged || read_selection(&recorded, &chosen, &error)) &&
        read_metrics(names_metrics(job->line) ? job->line : &recorded, &job->request, &error) &&
        (peer_value(job->line, NCU_METRICS) || add_unasked(job, &error)) &&
        launches_load(profile->report, &launches, &error) &&
        selection_apply(&chosen, profile, &launches, &error) &&
        print_launches(job, profile, &launches, &error);
    VEC_FREE(&launches);
    selection_free(&chosen);
    peer_line_free(&recorded);
    profile_close(profile);
    return done ? EXIT_SUCCESS : say_failure(&error, EXIT_FAILURE);
}

static int list(struct job *job) {
    struct error error;
    const struct ncu_section *section;
    if (peer_value(job->line, NCU_LIST_SETS))
        fputs("basic\nroofline\ndetailed\nfull\n", job->log);
    for (size_t i = 0; peer_value(job->line, NCU_LIST_SECTIONS) && (section = ncu_section_at(i));
         i++)
        fprintf(job->log, "%-44s %s\n", section->identifier, section->title);
    if (peer_value(job->line, NCU_LIST_METRICS) && !read_metrics(job->line, &job->request, &error))
        return say_failure(&error, EXIT_MISUSE);
    VEC_EACH (metric,
              peer_value(job->line, NCU_QUERY) ? &job->request.catalogue : &job->request.chosen)
        if (metric->source != FROM_NOWHERE)
            fprintf(job->log, "%-66s %-16s %s\n", metric->name, metric->unit, metric->label);
    return EXIT_SUCCESS;
}

static int run_line(const struct peer_line *line) {
    struct job job = {line};
    const char *import = peer_value(line, NCU_IMPORT);
    struct error error;
    bool only_lists = false;
    int status;
    VEC_EACH (given, &line->given)
        only_lists |= given->row >= NCU_QUERY;
    if (!ncu_metrics_list(&job.request.catalogue))
        status = say_failure(&(struct error){"out of memory"}, EXIT_FAILURE);
    else if (!read_selection(line, &job.selection, &error) ||
             !read_layout(line, &job.layout, &error))
        status = say_failure(&error, EXIT_MISUSE);
    else if (!(job.log = peer_open_log(peer_value(line, NCU_LOG), 'i', stdout, import, &error)))
        status = say_failure(&error, EXIT_FAILURE);
    else if (only_lists)
        status = list(&job);
    else
        status = import ? import_report(&job, import) : profile_program(&job);
    if (!peer_close_log(job.log, &error))
        status = say_failure(&error, status ? status : EXIT_FAILURE);
    selection_free(&job.selection);
    request_free(&job.request);
    return status;
}

static int run_ncu(const struct arguments *arguments) {
    return peer_main(&ncu_command, &ncu_peer, arguments->operands, run_line);
}

static void each_flag(option_visitor *visit, void *context) {
    peer_each_flag(&ncu_peer, visit, context);
}

const struct command ncu_command = {
    .name = "ncu",
    .operands = "PROGRAM...",
    .summary = "Take Nsight Compute's command line, and answer it by counting",
    .examples = "  cuprobe ncu --set roofline -k regex:gemm -c 10 ./program\n"
                "  cuprobe ncu --metrics gpu__time_duration.sum,cuprobe__flops.sum -o step python3 "
                "train.py\n"
                "  cuprobe ncu -i step.ncu-rep --csv --page raw\n",
    .runs_program = true,
    .passes_options_on = true,
    .run = run_ncu,
    .each_peer_flag = each_flag,
};
