#!/usr/bin/env python3
"""Holds the metrics that `cuprobe ncu` gives without hardware counters against those of ncu, launch by launch.

Prints each metric's median and 90th-percentile error: in points for a percentage, and otherwise as a share of ncu's
value, in the launches where either tool's value is not negligible. Needs a GPU on which ncu may read counters.
"""
import argparse
import csv
import os
import statistics
import subprocess
from pathlib import Path

ELAPSED, ACTIVE = ".avg.pct_of_peak_sustained_elapsed", ".avg.pct_of_peak_sustained_active"
METRICS = [
    "gpu__time_duration.sum", "sm__cycles_elapsed.avg", "sm__cycles_elapsed.avg.per_second", "sm__cycles_active.avg",
    "smsp__cycles_active.avg", "sm__warps_active" + ACTIVE, "smsp__average_warp_latency_per_inst_issued.ratio",
    "smsp__inst_executed.sum", "smsp__inst_issued.sum", "smsp__inst_executed_op_branch.sum",
    "smsp__thread_inst_executed_per_inst_executed.ratio", "smsp__sass_average_branch_targets_threads_uniform.pct",
    *(f"smsp__sass_thread_inst_executed_op_{name}_pred_on.sum"
      for name in ("fp32", "integer", "control", "memory", "conversion", "bit")),
    *(f"sm__inst_executed_pipe_{name}.sum" for name in ("fma", "alu", "xu", "lsu", "uniform", "tensor")),
    *(f"sm__pipe_{name}_cycles_active" + ACTIVE for name in ("fma", "alu", "fp64", "tensor")),
    *(f"smsp__warp_issue_stalled_{name}_per_warp_active.pct" for name in ("long_scoreboard", "barrier")),
    *(f"{unit}_throughput" + ELAPSED for unit in ("sm_", "l1tex_", "lts_", "gpu__dram", "gpu__compute_memory")),
    *(f"l1tex__{name}_op_{way}.sum" for way in ("ld", "st") for name in (
        "t_sectors_pipe_lsu_mem_global", "t_requests_pipe_lsu_mem_global", "data_pipe_lsu_wavefronts_mem_shared",
        "data_bank_conflicts_pipe_lsu_mem_shared")),
    "l1tex__t_bytes.sum", "lts__t_bytes.sum", "lts__t_sectors_srcunit_tex_op_read.sum",
    "lts__t_sectors_srcunit_tex_op_write.sum", "l1tex__t_sector_hit_rate.pct", "lts__t_sector_hit_rate.pct",
    "dram__bytes_read.sum", "dram__bytes_write.sum", "dram__bytes.sum"]
NEGLIGIBLE = {"byte": 2 ** 20, "sector": 2 ** 15, "": 2 ** 18, "inst": 2 ** 10}


def rows(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(line for line in path.read_text().splitlines() if line.startswith('"')))


def errors(ours: list[str], theirs: list[str], unit: str, least: float) -> list[float]:
    pairs = [(float(a), float(b)) for a, b in zip(ours, theirs, strict=True) if "n/a" not in (a, b)]
    if unit == "%":
        return [abs(a - b) for a, b in pairs if max(a, b) >= 1]
    return [100 * abs(a - b) / max(b, least, 1e-9) for a, b in pairs if max(a, b) > least]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cuprobe")
    parser.add_argument("folder", type=Path, help="for both tools' tables; one that is there already is used")
    parser.add_argument("program", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    options.folder.mkdir(exist_ok=True)
    tables = []
    for name, tool in ("cuprobe", [options.cuprobe, "ncu"]), ("ncu", ["ncu"]):
        path = options.folder / f"{name}.csv"
        if not path.exists():
            subprocess.run([*tool, "--clock-control", "none", "--csv", "--page", "raw", "--print-units", "base",
                            "--metrics", ",".join(METRICS), "--log-file", path, "-fo", options.folder / name,
                            *options.program], check=True, stdout=subprocess.DEVNULL,
                           env=os.environ | {"CUPROBE_NO_COUNTERS": "1", "LC_ALL": "C"})
        tables.append(rows(path))
    (units, *ours), (_, *theirs) = tables
    for name in METRICS:
        least = NEGLIGIBLE.get(units[name], 0) if name.endswith(".sum") else 0
        found = sorted(errors([row[name] for row in ours], [row[name] for row in theirs], units[name], least))
        figures = f"{statistics.median(found):6.1f} {found[len(found) * 9 // 10]:6.1f}" if found else " " * 13
        print(f"{name:72} {figures} {'points' if units[name] == '%' else '%':6} {len(found):3} launches")


if __name__ == "__main__":
    main()
