"""under_torch_profiler.py TRACE SCRIPT...: runs a script with torch.profiler in place of its start and stop."""
import runpy
import sys

import torch

_, trace, *script = sys.argv
profiler = torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA])
torch.cuda.profiler.start, torch.cuda.profiler.stop = profiler.start, profiler.stop
sys.argv = script
runpy.run_path(script[0], run_name="__main__")
profiler.export_chrome_trace(trace)
