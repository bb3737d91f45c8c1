/* The ways back from a run of a submission, and the runs of its originals that they allow. */
#pragma once

#include "agent/replay/stage.h"

/* Whether all that the work's copies and fills write is in the snapshot. */
bool undo_covers_transfers(const struct stage *stage, const struct submission *work,
                           struct error *why);

/* After the work pass. With --verify, it also holds what that wrote against the originals. */
void undo_marked(struct stage *stage, const struct submission *work);
/* After a run of the originals. */
void undo_all(struct stage *stage);
/* After any other pass. With --verify, it holds what that wrote against the work pass. */
void undo_unmarked(struct stage *stage, const struct submission *work);

/* Runs a lone kernel's original as often as its hardware counters need. */
void undo_read_counters(struct stage *stage, const struct submission *work);

void undo_report_harm(const char *what, const struct error *error);
