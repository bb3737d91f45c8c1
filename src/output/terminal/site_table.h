/* The tables by call site and by cause of idle time. */
#pragma once

#include "analysis/host_diff.h"
#include "output/formats.h"
#include "text/page.h"

void text_sites(struct page *page, const struct profile *profile, struct view view);
void text_idle(struct page *page, const struct profile *profile, struct view view);

/* For the summary: the first few sites, and a sentence on one GPU's causes. */
void text_top_sites(struct page *page, const struct profile *profile);
void text_idle_causes(struct page *page, const struct profile *profile, size_t gpu);

void text_host_diff(struct page *page, const struct host_diff *diff, bool all_rows);
