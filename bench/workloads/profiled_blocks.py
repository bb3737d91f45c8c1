"""Profiles a small model through the Python API, many times: profiled_blocks.py early|late. Prints JSON."""
import json
import sys
import time

import torch

if sys.argv[1] == "early":
    import cuprobe
model = torch.nn.Sequential(torch.nn.Linear(1024, 1024), torch.nn.GELU(), torch.nn.Linear(1024, 1024)).cuda().bfloat16()
batch = torch.randn(512, 1024, device="cuda", dtype=torch.bfloat16)


def step() -> None:
    (model(batch) * batch).sum().backward()


def microseconds_a_step() -> float:
    start = time.perf_counter()
    for _ in range(200):
        step()
    torch.cuda.synchronize()
    return (time.perf_counter() - start) / 200 * 1e6


step()
graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph), torch.no_grad():
    output = model(batch)
before_us = microseconds_a_step()
if sys.argv[1] == "late":
    import cuprobe  # noqa: F811

blocks = []
for work in (step, graph.replay, step, lambda: torch.cuda._sleep(10**9), graph.replay):
    start = time.perf_counter()
    with cuprobe.profile() as report:
        work()
    seconds = time.perf_counter() - start
    blocks.append({"seconds": seconds, "launches": report.launches, "warnings": report.warnings,
                   "operators": [row["name"] for row in report.rows("operator")],
                   "peak_bytes": [each["peak_bytes"] for each in report.memory]})
    print(report, file=sys.stderr)
between_us = microseconds_a_step()
with torch.profiler.profile() as theirs:
    step()
    torch.cuda.synchronize()
print(json.dumps({"blocks": blocks, "before_us": before_us, "between_us": between_us,
                  "their_kernels": sum(event.device_type.name == "CUDA" for event in theirs.events())}))
