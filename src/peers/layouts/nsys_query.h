/* Runs the queries of nsys_reports.c on an export. */
#pragma once

#include "peers/layouts/nsys_format.h"
#include "peers/layouts/nsys_reports.h"

#include <sqlite3.h>

/* Only events that overlap it count. */
struct nsys_period {
    int64_t since_ns, until_ns;
};

#define NSYS_ALL_TIME ((struct nsys_period){INT64_MIN, INT64_MAX})

/* From [START]/[END], where each is like 1s20ms. */
bool nsys_period_parse(struct nsys_period *period, const char *text, struct error *error);

/*
 * `range` is NULL, or NAME[@DOMAIN][/INDEX], and then takes the period's place. Close the result
 * with sqlite3_close.
 */
sqlite3 *nsys_query_open(const char *export_path, struct nsys_period period, const char *range,
                         struct error *error);

/* Fills a zeroed sheet, which the caller frees. `arguments` each start with a colon. */
bool nsys_query_run(sqlite3 *database, const struct nsys_report *report, const char *arguments,
                    const struct nsys_format *format, struct sheet *sheet, struct error *error);
