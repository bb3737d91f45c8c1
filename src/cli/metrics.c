#include "gpu/metrics.h"
#include "base/vec.h"
#include "cli/backend.h"
#include "cli/commands.h"

#include <stdlib.h>

enum {
    OPTION_CHIP,
    OPTION_CUPTI,
};

static const struct option_spec options[] = {
    [OPTION_CHIP] = {"chip", 0, "NAME",
                     "such as AD102, instead of GPU 0's; with --cupti it needs no GPU"},
    [OPTION_CUPTI] = CUPTI_OPTION,
};

static char *find_cupti(const char *chosen) {
    struct device_list list;
    struct error error;
    char *account;
    if (!devices_list(&list, &error)) {
        say("%s", error.message);
        return NULL;
    }
    char *found = cupti_find(&(struct cupti_request){chosen, "", list.devices, 1}, &account);
    if (!found)
        say("%s", account ? account : "out of memory");
    free(account);
    return found;
}

static int run_metrics(const struct arguments *arguments) {
    const char *chip = arguments->values[OPTION_CHIP], *cupti = arguments->values[OPTION_CUPTI];
    struct error error = {"metrics takes one part of a name"};
    if (arguments->operand_count > 1)
        return say_failure(&error, EXIT_MISUSE);
    char *found = NULL;
    if (!(chip && cupti) && !(cupti = found = find_cupti(cupti)))
        return EXIT_FAILURE;
    bool done =
        metrics_print(cupti, chip, arguments->operand_count ? arguments->operands[0] : "", &error);
    free(found);
    return done ? EXIT_SUCCESS : say_failure(&error, EXIT_FAILURE);
}

const struct command metrics_command = {
    .name = "metrics",
    .operands = "[PART]",
    .summary = "List the hardware metrics that roofline --metrics can read\n"
               "Only those whose names hold PART. A whole name gives its suffixes too.",
    .examples = "  cuprobe metrics dram__\n"
                "  cuprobe metrics lts__t_sector_hit_rate\n",
    .options = options,
    .option_count = COUNT_OF(options),
    .run = run_metrics,
};
