/*
 * One way to put probes into a kernel. Each probed instruction gives way to a branch to a
 * trampoline after the old code, which holds the probes, that instruction and a branch back.
 * Nothing else moves, so every branch, jump table and return address stays right.
 */
#pragma once

#include "probes/rewriter.h"

bool trampolines_write(struct rewriter *rewriter, struct error *error);
