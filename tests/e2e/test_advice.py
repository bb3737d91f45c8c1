"""Each rule of advice where it holds and where it must not, and the figures behind the rules."""
import json

import pytest
from made_report import ROOFS, ROOT, Report, run

MB, US = 10 ** 6, 1000
SHAPE = {"grid_x": 10_000, "grid_y": 1, "grid_z": 1, "block_x": 256, "block_y": 1, "block_z": 1, "registers": 32,
         "static_shared_bytes": 0, "dynamic_shared_bytes": 0}


def make(path, roofs=ROOFS | {"tensor_tf32": 5e13}):
    report = Report(path, roofs=roofs)
    report.db.execute("UPDATE devices SET sm_count = 100")
    return report


@pytest.fixture
def report(tmp_path):
    return make(tmp_path / "r.cuprobe")


def launch(report, name="k", time_ns=100 * US, counts=None, shape=None, **row):
    report.launch(name, time_ns, counts, shape_id=report.add("shapes", **SHAPE | (shape or {})), **row)


def traffic(way, requested, sector=None, unique=None):
    sector = sector or requested
    return {f"requested_{way}_bytes": requested, f"sector_{way}_bytes": sector, f"unique_{way}_bytes": unique or sector}


def stakes(report):
    return {advice["rule"]: round(advice["stake_ns"] / US) for advice in report.json()["advice"]}


STREAM = traffic("read", 10 * MB)
PRODUCT = {"ffma": 250 * MB} | traffic("read", 200 * MB, unique=4 * MB)
FLOATS, DOUBLES = "_Z1kPKfPfd", "_Z1kPKdPd"  # k(float const*, float*, double) and k(double const*, double*)

# A launch of 100 us, in which the roofs allow 100 MB of DRAM, 1 GB of L1, 1 GFLOP in fp32 and a tenth of it in fp64.
KERNELS = {
    "a stride": ({"uncoalesced": 70}, "k", traffic("read", 10 * MB, 80 * MB), {}),
    "scattered writes behind a broadcast":
        ({"uncoalesced": 35}, "k", traffic("read", 64 * MB, 2 * MB) | traffic("write", 5 * MB, 40 * MB, 5 * MB), {}),
    "a stream": ({}, "k", traffic("read", 60 * MB) | traffic("write", 30 * MB), {}),
    "a broadcast": ({}, "k", traffic("read", 64 * MB, 2 * MB), {}),
    "a misaligned stream": ({}, "k", traffic("read", 40 * MB, 50 * MB), {}),
    "fields of a struct, which L1 serves": ({}, "k", traffic("read", 30 * MB, 90 * MB, 30 * MB), {}),
    "a stride in a kernel that hardly touches memory": ({}, "k", traffic("write", MB, 8 * MB), {}),
    "a stride at the compute roof": ({}, "k", {"fadd": 900 * MB} | traffic("read", 10 * MB, 80 * MB), {}),

    "few blocks": ({"small_grid": 90}, "k", None, {"grid_x": 10}),
    "few warps": ({"small_grid": 75}, "k", None, {"grid_x": 100, "block_x": 32}),
    "a block for each SM": ({}, "k", None, {"grid_x": 100}),
    "few blocks near a roof": ({}, "k", traffic("read", 90 * MB), {"grid_x": 40}),
    "a collective": ({}, "ncclDevKernel_AllReduce", None, {"grid_x": 8}),
    "an unknown grid": ({}, "k", None, {"grid_x": None}),

    "spills": ({"spills": 40}, "k", STREAM | {"local_read_bytes": 20 * MB, "local_write_bytes": 20 * MB}, {}),
    "a few spills": ({}, "k", STREAM | {"local_read_bytes": 30 * MB, "shared_read_bytes": 500 * MB}, {}),
    "an unused stack": ({}, "k", STREAM, {"local_bytes_per_thread": 1024, "registers": 255}),
    "unknown local bytes": ({}, "k", STREAM | {"local_read_bytes": None, "local_write_bytes": None}, {}),

    "fp64 on floats": ({"fp64": 36}, FLOATS, STREAM | {"dmul": 20 * MB}, {}),
    "fp64 among fp32": ({"fp64": 36}, "k", STREAM | {"dmul": 20 * MB, "fadd": 20 * MB}, {}),
    "fp64 in a kernel that doubles floats": ({"fp64": 36}, "_Z9double_itPf", STREAM | {"dmul": 20 * MB}, {}),
    "fp64 in a template on doubles": ({}, "_Z1kIidEvPf", STREAM | {"dmul": 20 * MB}, {}),
    "fp64 on doubles": ({}, DOUBLES, STREAM | {"dmul": 20 * MB, "fadd": 20 * MB}, {}),
    "fp64 alone, on unknown data": ({}, "k", STREAM | {"dmul": 20 * MB}, {}),
    "fp64 that only ends in floats": ({}, FLOATS, traffic("write", 10 * MB) | {"dmul": 20 * MB}, {}),
    "a little fp64": ({}, FLOATS, STREAM | {"dmul": MB, "fadd": 20 * MB}, {}),
    "fp64 hidden behind DRAM": ({}, FLOATS, traffic("read", 95 * MB) | {"dmul": 20 * MB}, {}),

    "a product": ({"no_tensor_cores": 80}, "k", PRODUCT, {}),
    "a library's product, only timed": ({"no_tensor_cores": 80}, "ampere_sgemm_128x64_nn", None, {}),
    "a product on tensor cores": ({}, "my_gemm", PRODUCT | {"tensor_bf16": 5000 * MB}, {}),
    "a library's tensor-core product, only timed": ({}, "ampere_bf16_s16816gemm_128x64", None, {}),
    "a product that is short of blocks": ({"small_grid": 50}, "k", PRODUCT, {"grid_x": 10}),
    "a polynomial": ({}, "k", {"ffma": 250 * MB} | traffic("read", 4 * MB), {}),
    "pairwise forces": ({}, "k", PRODUCT | {"fadd": 100 * MB, "fmul": 100 * MB}, {}),
    "a matrix times a vector": ({}, "my_gemm", {"ffma": 10 * MB} | traffic("read", 40 * MB), {}),
}


@pytest.mark.parametrize("expected, name, counts, shape", KERNELS.values(), ids=KERNELS)
def test_rules_about_kernels(report, expected, name, counts, shape):
    launch(report, name, counts=counts, shape=shape)
    assert stakes(report) == expected


def test_a_product_is_left_alone_on_a_gpu_without_tensor_cores(tmp_path):
    report = make(tmp_path / "r", {"dram": 1e12, "fp32": 1e13})
    launch(report, counts=PRODUCT)
    assert stakes(report) == {}


@pytest.mark.parametrize("unique, expected", [(80 * MB, {"uncoalesced": 60}), (32 * MB, {})])
def test_without_roofs_only_waste_that_passes_l1_counts(tmp_path, unique, expected):
    report = make(tmp_path / "r", {})
    launch(report, counts=traffic("read", 32 * MB, 80 * MB, unique))
    assert stakes(report) == expected


def test_a_real_run_of_the_known_kernels():
    """`cuprobe roofline` of bench/workloads/kernels.cu on an H200."""
    report = json.loads(run(ROOT / "tests/e2e/reports/kernels-h200.cuprobe", "--format", "json").stdout)
    assert {(advice["short_name"], advice["rule"]) for advice in report["advice"]} == {
        ("strided_copy", "uncoalesced"), ("matmul_naive", "no_tensor_cores"), ("matmul_tiled", "no_tensor_cores"),
        (None, "pageable")}
    bounds = {kernel["name"]: (kernel["bound"], kernel["roof"]) for kernel in report["kernels"]}
    assert bounds["matmul_naive"] == ("none", "l1") and bounds["saxpy"] == ("dram", "dram") and "mandelbrot" in bounds


def test_a_stake_is_never_more_than_the_kernels_time(report):
    for time_ns in (20 * US, 100 * US):
        launch(report, time_ns=time_ns, counts=STREAM, shape={"grid_x": 10})
    report.db.execute("UPDATE launches SET counts_id = 1, shape_id = 1")
    report.db.execute("UPDATE launches SET time_source = 'after_replay' WHERE id = 1")
    assert stakes(report) == {"small_grid": 0.9 * 120}


def test_a_trace_has_no_roofs_and_still_knows_a_librarys_scalar_product(tmp_path):
    report = make(tmp_path / "r", {})
    launch(report, "sm80_xmma_gemm_f32f32_f32f32_f32_nn_n_tilesize128x128x8_ffma")
    assert stakes(report) == {"no_tensor_cores": 50}
    report.db.execute("UPDATE devices SET compute_major = 6")
    assert stakes(report) == {}


def test_a_small_grid_is_left_alone_if_it_is_short_or_overlaps(report):
    for i in range(100):
        launch(report, "short", 3 * US, shape={"grid_x": 1})
    for name in ("left", "right"):
        launch(report, name, shape={"grid_x": 10}, start_ns=0)
    assert stakes(report) == {}


def test_only_the_launches_at_fault_are_at_stake_and_trifles_are_left_out(report):
    for grid in (10, 10, 5000):
        launch(report, shape={"grid_x": grid})
    assert [(advice["stake_ns"], advice["launches"]) for advice in report.json()["advice"]] == [(180 * US, 2)]
    launch(report, "huge", 100_000 * US)
    assert stakes(report) == {}


def storm(report, count=101, every=10 * US, takes=2 * US, called=lambda start: start - 4 * US, **row):
    for start in range(0, count * every, every):
        report.launch("tiny", takes, start_ns=start, call_ns=called(start), **row)


def test_launch_bound(report):
    storm(report)
    assert stakes(report) == {"launch_bound": 800}
    assert report.json()["launch_bound"] == [
        {"device": 0, "start_ns": 2 * US, "time_ns": 998 * US, "idle_ns": 800 * US, "launches": 100}]


@pytest.mark.parametrize("change", [{"count": 10}, {"takes": 9 * US}, {"every": 1000 * US}, {"graph": 1},
                                    {"called": lambda start: -1000 * US}],
                         ids=["few", "mostly busy", "the host does other work", "a graph", "queued long before"])
def test_not_launch_bound(report, change):
    storm(report, **change)
    assert stakes(report) == {}


def test_cuprobes_pauses_are_neither_idle_nor_launch_bound(report):
    storm(report)
    for start in range(0, 1000 * US, 10 * US):
        report.add("pauses", process_id=1, start_ns=start + US, time_ns=7 * US)
    gpu, = report.json()["activity"]
    assert (gpu["busy_ns"], gpu["paused_ns"], gpu["idle_ns"], stakes(report)) == (202 * US, 600 * US, 200 * US, {})
    assert "The GPU mostly waited for counting" in report.text() and "busy for" not in report.text()
    report.db.execute("DELETE FROM pauses WHERE id > 33")
    assert "busy for 25% of the 804 us from its first work to its last, without cuprobe's pauses." in report.text()


def test_a_run_that_mostly_counted_is_not_called_launch_bound(report):
    report.launch("first", 2 * US, start_ns=-5000 * US)
    report.add("pauses", process_id=1, start_ns=-4998 * US, time_ns=4998 * US)
    storm(report)
    assert stakes(report) == {} and report.json()["launch_bound"]


def test_launches_after_a_replay_are_not_launch_bound(report):
    storm(report)
    report.db.execute("UPDATE launches SET time_source = 'after_replay' WHERE id % 5 = 0")
    assert stakes(report) == {}


@pytest.mark.parametrize("lead, expected", [(0, {"launch_bound": 800}), (900 * US, {})])
def test_a_replay_is_paused_from_its_call_and_the_lead_that_it_cost_covers_later_gaps(report, lead, expected):
    report.launch("long", 1000 * US, start_ns=-3000 * US)
    report.launch("counted", 2 * US, start_ns=-2 * US, call_ns=-2000 * US - lead)
    report.db.execute("UPDATE launches SET time_source = 'after_replay' WHERE id = 2")
    storm(report)
    gpu, = report.json()["activity"]
    assert (gpu["paused_ns"], gpu["idle_ns"], stakes(report)) == (1998 * US, 800 * US, expected)


def copy(report, size, time_ns, pageable, kind="host_to_device", start_ns=0):
    report.add("transfers", device_id=1, process_id=1, start_ns=start_ns, time_ns=time_ns, kind=kind, bytes=size,
               pageable=pageable)


@pytest.mark.parametrize("copies, expected", [
    ([(MB, 100 * US, 1)], {"pageable": 50}),
    ([(MB, 100 * US, 1, "device_to_host"), (2 * MB, 40 * US, 0)], {"pageable": 80}),
    ([(MB, 100 * US, 0)], {}),
    ([(4 * MB, 100 * US, 1)], {}),
    ([(4, 10 * US, 1)] * 50, {}),
    ([(MB, 100 * US, 1), (MB, 95 * US, 0)], {}),
    ([(MB, 100 * US, 1), (MB, 10_000 * US, 0, "memset")], {}),
], ids=["pageable", "against pinned", "pinned", "as fast as the bus", "scalars", "no slower than pinned", "a trifle"])
def test_pageable(report, copies, expected):
    for each in copies:
        copy(report, *each)
    assert stakes(report) == expected


def test_busy_time_is_the_union_of_each_gpus_own_work(report):
    report.add_device("Second", ROOFS)
    report.add_device("Unused", ROOFS)
    other = report.add("processes", run_id=1, pid=78)
    for start, time_ns in [(100, 50), (120, 10), (140, 60), (400, 100)]:
        report.launch("k", time_ns, start_ns=start)
    copy(report, 4, 50, 0, start_ns=300)
    report.launch("k", 10, start_ns=210, device_id=2, process_id=other)
    report.add("pauses", process_id=other, start_ns=200, time_ns=100)
    report.add("pauses", process_id=1, start_ns=0, time_ns=100)
    assert [list(gpu.values()) for gpu in report.json()["activity"]] == [
        [0, 100, 400, 250, 150, 0], [1, 210, 10, 10, 0, 0], [2, None, None, None, None, None]]


def test_the_text_ranks_rules_and_gives_each_once(report):
    for i in range(6):
        launch(report, f"narrow{i}", (20 - i) * US, shape={"grid_x": 50})
    launch(report, "strided\x1b", counts=traffic("read", 10 * MB, 80 * MB))
    assert report.text().split("\nAdvice\n")[1].splitlines() == [
        "Uncoalesced access: strided\\x1b (about 70.0 us at stake)",
        "  Reads use 13% of the sectors that they touch: 10.0 MB of 80.0 MB in a launch.",
        "  Give neighbouring threads neighbouring addresses, or go through shared memory.",
        "A grid too small for the GPU: narrow0 (about 10.0 us at stake)",
        "  A launch has 50 blocks of 256 threads for 100 SMs, and takes 20.0 us.",
        "  Split the work over more blocks, batch it, or overlap it with other kernels.",
        "  Likewise narrow1 (9.50 us).", "  Likewise narrow2 (9.00 us).", "  Likewise narrow3 (8.50 us).",
        "  (2 more; see --all)"]
    assert report.text("--all").count("A grid too small") == 6


def test_saving_coalescing_mix_and_occupancy(report):
    counts = traffic("read", 10 * MB, 20 * MB) | traffic("write", 5 * MB) | {"fadd": 300, "tensor_bf16": 100}
    launch(report, counts=counts, shape={"registers": 128, "grid_x": 500})
    launch(report, time_ns=20 * US, counts=counts, shape={"dynamic_shared_bytes": 100_000, "block_x": 33})
    launch(report, "unknown", US, shape={"registers": None})
    known, unknown = report.json()["kernels"]
    names = "saving_ns coalescing read_coalescing write_coalescing fp32_mix tensor_mix fp64_mix".split()
    fit = "occupancy occupancy_limit blocks_per_sm waves".split()
    assert [known[name] for name in names + fit] == [75 * US, 0.6, 0.5, 1, 0.75, 0.25, 0, 0.25, "registers", 2, 2.5]
    assert {unknown[name] for name in names + fit} == {None}
    assert [report.json("--by", "launch")["launches"][1][name] for name in fit] == [0.0625, "shared_memory", 2, 50]


def test_the_program_gets_advice_right_after_a_trace(machine):
    assert "A grid too small for the GPU: k" in machine.trace("kernel add k takes 50000 launch sync").stderr


def test_a_real_run_of_gpt2():
    example = ROOT / "tests/e2e/reports/gpt2-h200.cuprobe"
    assert [advice["rule"] for advice in json.loads(run(example, "--format", "json").stdout)["advice"]] == [
        "small_grid"]
