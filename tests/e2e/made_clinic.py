"""Reports of launches with every pass, made from what `report --by launch --format csv` gave on an H200.
The column `limiters` has the values of `limiter` that are right; they are model-labelled."""
import csv

from made_report import PASS_OF, ROOT, Report

H200_ROOFS = {"dram": 4.71e12, "l2": 9.24e12, "l1": 33.1e12, "fp64": 30.4e12, "fp32": 65.9e12, "fp16": 112e12,
              "dp4a": 133e12, "tensor_bf16": 942e12, "tensor_tf32": 485e12, "tensor_fp16_acc32": 921e12}
SHAPE_FIELDS = ("grid_x grid_y grid_z block_x block_y block_z registers static_shared_bytes "
                "dynamic_shared_bytes").split()


def launches_of(table):
    with open(ROOT / f"tests/e2e/reports/{table}-h200.csv") as file:
        return list(csv.DictReader(file))


def h200_report(path, launches, passes=None):
    """With `passes`, the figures of all others are left out."""
    report = Report(path, roofs=H200_ROOFS)
    report.db.execute("UPDATE devices SET sm_count = 132, sm_clock_khz = 1980000, memory_clock_khz = 3201000")
    for attribute, value in (37, 6016), (87, 2):  # the memory's bus, and fp32's rate against fp64's
        report.add("device_attributes", device_id=1, attribute=attribute, value=value)
    for launch in launches:
        counts = {name: int(value) for name, value in launch.items()
                  if name in PASS_OF and value != "" and (passes is None or PASS_OF[name] in passes)}
        shape = report.add("shapes", **{name: launch[name] for name in SHAPE_FIELDS})
        report.launch(launch["mangled_name"], int(launch["time_ns"]), counts, shape_id=shape)
    return report


def clinic(path, passes=None):
    """The 33 launches of bench/workloads/clinic.cu."""
    return h200_report(path, launches_of("clinic"), passes)
