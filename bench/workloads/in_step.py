"""in_step.py lead|follow FIFOS SCRIPT...: two runs of gpt2_train.py take turns, ten steps at a time.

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
mine, theirs = (os.open(f"{fifos}.{name}", os.O_RDWR) for name in (role, "follow" if role == "lead" else "lead"))
real_clock, real_push, steps, waited = time.perf_counter, torch.cuda.nvtx.range_push, itertools.count(1), 0.0


def push(name: str) -> object:
    global waited
    if name == "forward" and next(steps) % STEPS_IN_A_TURN == 0:
        torch.cuda.synchronize()
        start = real_clock()
        os.write(theirs, b".")
        os.read(mine, 1)
        waited += real_clock() - start
    return real_push(name)


time.perf_counter, torch.cuda.nvtx.range_push = lambda: real_clock() - waited, push
if role == "follow":
    os.read(mine, 1)
sys.argv = script
runpy.run_path(script[0], run_name="__main__")
os.write(theirs, b".")
if role == "lead":
    os.read(mine, 1)
