"""in_step.py first|second FIFOS SCRIPT...: two runs of gpt2_train.py take turns, ten steps at a time.

A shared host changes speed from second to second, and so slows both alike. Their clocks stop while they wait.
"""
import itertools
import os
import runpy
import sys
import time

import torch
import torch._dynamo  # which an optimizer would import in its turn

STEPS_IN_A_TURN = 10

_, role, fifos, *script = sys.argv
ends = {name: os.open(f"{fifos}.{name}", os.O_RDONLY if name == role else os.O_WRONLY) for name in ("first", "second")}
mine, theirs = ends.pop(role), ends.popitem()[1]
real_clock, real_push, steps, waited = time.perf_counter, torch.cuda.nvtx.range_push, itertools.count(1), 0.0


def await_turn() -> None:
    if not os.read(mine, 1):
        sys.exit("the other run has failed")


def push(name: str) -> object:
    global waited
    if name == "forward" and next(steps) % STEPS_IN_A_TURN == 0:
        torch.cuda.synchronize()
        start = real_clock()
        os.write(theirs, b".")
        await_turn()
        waited += real_clock() - start
    return real_push(name)


time.perf_counter, torch.cuda.nvtx.range_push = lambda: real_clock() - waited, push
if role == "second":
    await_turn()
sys.argv = script
runpy.run_path(script[0], run_name="__main__")
os.write(theirs, b".")
if role == "first":
    os.read(mine, 1)
    os.read(mine, 1)  # until the other has said how full the card is, and ended
