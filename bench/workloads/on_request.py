"""on_request.py FIFO SCRIPT...: runs a script once for each line that arrives in FIFO.

Starting PyTorch takes far longer than a timed run, so one process serves many.
"""
import gc
import runpy
import sys

_, fifo, *script = sys.argv
with open(fifo) as requests:
    for _ in requests:
        sys.argv = list(script)
        runpy.run_path(script[0], run_name="__main__")
        gc.collect()
        sys.stdout.flush()
