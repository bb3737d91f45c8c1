"""in_turn.py LOCK SHARE SCRIPT...: runs a PyTorch script when no other holds LOCK, on a GPU that is SHARE full.

Importing PyTorch is slow and needs no GPU, so runs that are timed one after another can do it side by side.
"""
import fcntl
import os
import runpy
import sys

import torch
import torch._dynamo  # which an optimizer would import in its turn

_, lock, share, *script = sys.argv
fcntl.flock(os.open(lock, os.O_CREAT | os.O_RDWR), fcntl.LOCK_EX)
total = torch.cuda.mem_get_info()[1]
ballast = torch.empty(int(float(share) * total), dtype=torch.uint8, device="cuda")
sys.argv = script
runpy.run_path(script[0], run_name="__main__")
print(f"{1 - torch.cuda.mem_get_info()[0] / total:.0%} full")
