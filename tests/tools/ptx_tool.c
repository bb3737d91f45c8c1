/*
 * ptx-tool copies PTX CUBIN FOLDER: writes each kernel's counting copy into the folder, and prints
 *     a line of JSON with what is known of it. The cubin is made from the PTX.
 * ptx-tool join PTX...: prints the module that these files make together.
 * ptx-tool growth ORIGINAL COPY: prints the factor by which the stack may grow between two cubins.
 * ptx-tool own SM FOLDER: writes the self-test's and the roofs' modules for that architecture.
 */
#include "base/files.h"
#include "count/frames.h"
#include "count/survey.h"
#include "gpu/known_answers.h"
#include "gpu/variants.h"
#include "ptx/joining.h"
#include "ptx/printing.h"

#include <stdio.h>
#include <string.h>

static void must(bool done, const struct error *error) {
    if (done)
        return;
    fprintf(stderr, "%s\n", error->message);
    exit(EXIT_FAILURE);
}

static void save(const char *folder, const char *stem, size_t number, char *text) {
    char *path = text_format("%s/%s%zu.ptx", folder, stem, number);
    FILE *file = fopen(path, "w");
    must(text && file && fputs(text, file) >= 0 && !fclose(file), &(struct error){"cannot write"});
    free(path);
    free(text);
}

static void describe(const struct survey *survey, const struct cubin_kernel *layout) {
    const struct sass_steering *steering = &survey->study.steering;
    printf(
        "\"may_spin\": %d, \"may_fuse\": %d, \"has_effects\": %d, \"stores_constant_address\": %d, "
        "\"of_data\": %u, \"of_arguments\": [",
        survey->study.program.may_spin, survey->may_round_otherwise, survey->calls_have_effects,
        survey->may_store_constant_address, steering->of_data);
    for (size_t i = 0; i < layout->parameters.count; i++)
        printf("%s%u", i ? ", " : "", steering->of_arguments[layout->parameters.items[i].offset]);
    puts("]}");
}

static char *print_copy(const struct ptx_routines *routines, const struct probe_plan *plan,
                        struct error *error) {
    uint64_t *addresses =
        calloc(routines->variables.count + routines->all.count, sizeof *addresses);
    for (size_t i = 0; addresses && i < routines->variables.count + routines->all.count; i++)
        addresses[i] = UINT64_C(0x7f1234500000) + (i << 20);
    struct probe_memory memory = {UINT64_C(0x7f0000100000), UINT64_C(0x7f0000800000)};
    char *text = ptx_print_copy(
        &(struct ptx_copy_request){
            routines, plan, memory, addresses, 64,
            routines->has_own_pointers ? NULL : addresses + routines->variables.count, true},
        error);
    free(addresses);
    return text;
}

static void copy_kernel(const struct ptx_module *module, const struct cubin *cubin, size_t symbol,
                        const char *folder) {
    struct cubin_kernel layout;
    struct ptx_routines routines;
    struct survey survey = {0};
    struct probe_plan plan = {0};
    struct error error;
    const char *name = cubin_symbol_name(cubin, symbol);
    must(cubin_kernel_read(cubin, symbol, &layout, &error), &error);
    bool is_read = ptx_routines_read(module, name, &routines, &error);
    routines.is_unoptimized = survey_is_for_debugger(cubin);
    bool is_planned = is_read && survey_ptx(&routines, &layout, &survey, &error) &&
                      ptx_place_probes(&routines, &survey.study, &plan, &error);
    char *text = is_planned ? print_copy(&routines, &plan, &error) : NULL;
    printf("{\"name\": \"%s\", ", name);
    if (text) {
        save(folder, "copy", symbol, text);
        describe(&survey, &layout);
    } else {
        printf("\"refusal\": \"%s\"}\n", error.message);
    }
    probe_plan_clear(&plan);
    survey_clear(&survey);
    ptx_routines_clear(&routines);
    cubin_kernel_clear(&layout);
}

static void write_copies(const char *ptx_path, const char *cubin_path, const char *folder) {
    struct error error;
    struct cubin cubin;
    struct ptx_module module;
    size_t text_size, size;
    char *text = file_read(ptx_path, SIZE_MAX, &text_size, &error);
    char *bytes = file_read(cubin_path, SIZE_MAX, &size, &error);
    must(text && bytes && cubin_open(&cubin, bytes, size, &error) &&
             ptx_module_read((struct ptx_span){text, text + text_size}, &module, &error),
         &error);
    for (size_t symbol = 0; symbol < cubin.symbol_count; symbol++)
        if (cubin_symbol_is_kernel(&cubin, symbol))
            copy_kernel(&module, &cubin, symbol, folder);
    ptx_module_clear(&module);
    free(bytes);
    free(text);
}

static void write_own(unsigned sm, const char *folder) {
    struct device device = {.major = sm / 10, .minor = sm % 10};
    save(folder, "self_test", 0, known_ptx_for(known_answers, sm));
    for (size_t i = 0; i < variant_count; i++)
        if (variant_suits(&variants[i], &device))
            save(folder, "roof", i, variant_ptx(&variants[i]));
}

static void print_joined(char **paths, size_t count) {
    struct error error;
    for (size_t i = 0; i < count; i++)
        must((paths[i] = file_read(paths[i], SIZE_MAX, NULL, &error)), &error);
    char *joined = ptx_join(paths, count);
    puts(joined);
    free(joined);
    for (size_t i = 0; i < count; i++)
        free(paths[i]);
}

static void print_growth(char **paths) {
    struct cubin cubins[2];
    struct error error;
    for (size_t i = 0, size; i < COUNT_OF(cubins); i++) {
        char *bytes = file_read(paths[i], SIZE_MAX, &size, &error);
        must(bytes && cubin_open(&cubins[i], bytes, size, &error), &error);
    }
    printf("%u\n", frames_compare(&cubins[0], &cubins[1]).factor);
    for (size_t i = 0; i < COUNT_OF(cubins); i++)
        free((void *)cubins[i].bytes);
}

int main(int count, char **words) {
    if (count == 5 && !strcmp(words[1], "copies"))
        write_copies(words[2], words[3], words[4]);
    else if (count == 4 && !strcmp(words[1], "own"))
        write_own(atoi(words[2]), words[3]);
    else if (count > 2 && !strcmp(words[1], "join"))
        print_joined(words + 2, count - 2);
    else if (count == 4 && !strcmp(words[1], "growth"))
        print_growth(words + 2);
    else
        return EXIT_FAILURE;
    return EXIT_SUCCESS;
}
