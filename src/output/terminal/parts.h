/* The parts of the text format that lie outside kernel_table.c. */
#pragma once

#include "analysis/hot_spots.h"
#include "output/formats.h"
#include "text/page.h"

/* The run, its GPUs, and the roofs that its kernels meet. */
void text_heading(struct page *page, const struct profile *profile);

/* How busy each GPU was, and the advice. */
bool text_advice(struct page *page, const struct profile *profile, bool all_rows,
                 struct error *error);

/* The peak of memory and any failure to allocate: by allocation, or for the summary. */
void text_memory(struct page *page, const struct profile *profile, bool all_rows);
void text_memory_in_brief(struct page *page, const struct profile *profile, bool all_rows);

/* The energy of each GPU, and its throttling if that slowed it. */
void text_power(struct page *page, const struct profile *profile);

/* What hardware counters gave for the first kernels, if anything. */
void text_measured(struct page *page, const struct profile *profile, size_t shown);

/* A line for each launch. */
bool text_launches(struct page *page, const struct profile *profile, struct error *error);

/* A table of source lines for each kernel that has them. */
bool text_lines(struct page *page, const struct profile *profile, struct error *error);

/* A row for each, of which there is at least one. */
void text_hot_spots(struct page *page, const hot_spots *spots);

/* All that is known of one kernel, but for its advice. */
bool text_kernel_page(struct page *page, const struct profile *profile,
                      const struct kernel_row *row, bool all_rows, struct error *error);

/* The marks that the tables use, for the notes to explain. */
struct marks {
    bool tensor, none, unknown, partly_counted, varying, lower_bound, l2_served, suspect;
};

void marks_add_verdict(struct marks *marks, const struct verdict *verdict);
void marks_add_totals(struct marks *marks, const struct work *work);

/* What they mean. */
void text_marks(struct page *page, struct marks marks);

/* The table by range or operator, with its notes. */
bool text_ranges(struct page *page, const struct profile *profile, struct view view,
                 struct error *error);
/* The few longest operators, to stand under the kernels. */
bool text_top_operators(struct page *page, const struct profile *profile, struct marks *marks,
                        struct error *error);

/* What the marks mean, and all that the figures leave out. */
void text_notes(struct page *page, const struct profile *profile, struct marks marks,
                bool all_rows);
