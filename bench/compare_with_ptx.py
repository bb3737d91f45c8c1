#!/usr/bin/env python3
"""compare_with_ptx.py CUPROBE PROGRAM...: a program's counts from PTX, as ratios to those from machine code."""
import csv
import subprocess
import sys
import tempfile
from pathlib import Path

FIELDS = ("requested_bytes", "unique_bytes", "sector_bytes", "flops")


def counted(cuprobe: str, program: list[str], source: str) -> list[dict[str, str]]:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.cuprobe")
        subprocess.run([cuprobe, "roofline", "--no-roofs", "--collect", "work", "--count-from", source, "-o", report,
                        "--", *program], check=True, capture_output=True)
        table = subprocess.check_output([cuprobe, "report", report, "--by", "launch", "--format", "csv"], text=True)
    return list(csv.DictReader(table.splitlines()))


def ratio(of_ptx: str, of_sass: str) -> str:
    if not of_ptx or not of_sass:
        return "unknown"
    return "equal" if of_ptx == of_sass else f"{float(of_ptx) / float(of_sass):.4f}" if float(of_sass) else "more"


def main() -> None:
    cuprobe, *program = sys.argv[1:]
    pairs = list(zip(counted(cuprobe, program, "ptx"), counted(cuprobe, program, "sass"), strict=True))
    rows = [(ptx["name"][:40], *(ratio(ptx[field], sass[field]) for field in FIELDS), ptx["reason"])
            for ptx, sass in pairs]
    for row in [("kernel", *FIELDS, "reason"), *dict.fromkeys(rows)]:
        print("{:40} {:>15} {:>12} {:>12} {:>8} {}".format(*row))
    equal = sum(row[1:3] == ("equal", "equal") for row in rows)
    print(f"requested and unique bytes are equal in {equal} of {len(rows)} launches")


if __name__ == "__main__":
    main()
