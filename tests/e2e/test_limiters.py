"""The limiter of each launch and kernel, the advice on it, and what is left of both when passes are missing."""
import json
import subprocess
from xml.etree import ElementTree

import pytest
from made_clinic import clinic, h200_report, launches_of
from made_launch import CYCLES, MB, US, busy, conflicts, launch, make, traffic, waits
from made_report import CUPROBE, PASS_OF, run


@pytest.fixture
def report(tmp_path):
    return make(tmp_path / "r.cuprobe")


def advice_of(report):
    return [(advice["rule"], round(advice["stake_ns"] / US)) for advice in report.json()["advice"]]


@pytest.mark.parametrize("workload", ["clinic", "ward"])
def test_the_limiters_of_real_launches(tmp_path, workload):
    found = [row["limiter"] for row in h200_report(tmp_path / "r", launches_of(workload)).csv("--by", "launch")]
    assert [(row["mangled_name"], limiter) for row, limiter in zip(launches_of(workload), found, strict=True)
            if limiter not in row["limiters"].split("|")] == []


@pytest.mark.parametrize("missing, least", [("cache", 29), ("clock", 27), ("banks", 18), ("instructions", 24)])
def test_the_clinic_without_one_pass(tmp_path, missing, least):
    passes = {"work", "occupancy", "instructions", "banks", "clock", "cache"} - {missing}
    found = [row["limiter"] for row in clinic(tmp_path / "r", passes).csv("--by", "launch")]
    assert sum(limiter in row["limiters"].split("|") for row, limiter in zip(launches_of("clinic"), found)) >= least


def test_with_only_the_work_pass_a_limiter_is_right_or_unknown(tmp_path):
    report = clinic(tmp_path / "r", {"work"})
    found = [(row["limiter"], wanted["limiters"].split("|"))
             for row, wanted in zip(report.csv("--by", "launch"), launches_of("clinic")) if row["limiter"]]
    assert found and all(limiter in wanted for limiter, wanted in found)
    assert "none (DRAM)" in report.text() and "Limiter" not in report.text()


STREAM = traffic(read=20 * MB)
FLOATS = {"ffma": 32 * 4 * CYCLES, "fma_warp_instructions": 4 * CYCLES}
ATOMICS = {"atomic_requests": 2000, "unique_write_bytes": 32}
FEW_LANES = {"lane_instructions": 8 * 3.6 * CYCLES, "working_lane_instructions": 8 * 3.6 * CYCLES}
# One instruction in ten is an access, for four lanes.
SPARSE = {"shared_requests": 0.36 * CYCLES, "shared_read_bytes": 16 * 0.36 * CYCLES}
GUARDED = {"working_lane_instructions": (32 * 3.6 - 28 * 0.36) * CYCLES}

# The limiter, the advice with its stake in us, a launch of 100 us, and how its shape differs.
CASES = {
    "a stream": ("dram", [], traffic(read=60 * MB, write=30 * MB), {}),
    "a stream that L2 still holds": ("l2", [], traffic(read=150 * MB), {}),
    "the same data from DRAM again":
        ("dram", [("rereads", 39)], traffic(read=90 * MB) | {"unique_read_bytes": 20 * MB}, {}),
    "the same data from L2 again":
        ("l2", [("rereads", 44)], traffic(read=270 * MB) | {"unique_read_bytes": MB, "dram_read_bytes": MB}, {}),
    "a gather": ("uncoalesced", [("uncoalesced", 88)],
                 traffic(read=56 * MB) | {"requested_read_bytes": 7 * MB}, {}),
    "scattered writes, which fill L2 with requests": (
        "uncoalesced", [("uncoalesced", 88)], traffic(write=7 * MB) | {
            "sector_write_bytes": 56 * MB, "l2_write_bytes": 56 * MB, "global_wavefronts": 56 * MB / 32}, {}),
    "rows of 16 threads, which straddle two lines": ("l1", [("rereads", 44)], traffic(read=MB) | {
        "requested_read_bytes": 128 * 0.6 * CYCLES, "sector_read_bytes": 64 * 0.6 * CYCLES,
        "global_load_requests": 0.6 * CYCLES, "global_wavefronts": 0.9 * CYCLES}, {}),
    "shared memory without conflicts": ("shared", [("shared_traffic", 44)], conflicts(0.9, ways=1), {}),
    "two-way conflicts": ("bank_conflicts", [("bank_conflicts", 50)], conflicts(0.9, ways=2), {}),
    "conflicts above a stream": ("bank_conflicts", [("bank_conflicts", 78)], STREAM | conflicts(0.9, ways=32), {}),
    "conflicts hidden behind DRAM": ("dram", [], traffic(read=90 * MB) | conflicts(0.5, ways=32), {}),
    "shuffles": ("shared", [("shared_traffic", 33)], busy(issue=0.3) | {"lsu_warp_instructions": 0.9 * CYCLES}, {}),
    "spills": ("spills", [("spills", 78)],
               busy(issue=0.45) | {"local_read_bytes": 128 * 0.9 * CYCLES, "global_wavefronts": 0}, {}),

    "index arithmetic": ("issue", [("instructions", 39)], STREAM | busy(issue=0.9, int=0.6), {}),
    "fp32, which also fills the issue slots": ("fp32", [], busy(issue=0.95, fp32=0.9) | FLOATS, {}),
    "issue slots that mostly carry arithmetic":
        ("issue", [], busy(issue=0.7, fp32=0.5) | {"ffma": 32 * 2 * CYCLES}, {}),
    "integer multiplications":
        ("int", [("instructions", 50)], busy(issue=0.5, fp32=0.9) | {"fma_warp_instructions": 2 * CYCLES}, {}),
    "special functions": ("sfu", [("special_functions", 25)], busy(issue=0.45, sfu=0.9), {}),
    "fp64": ("fp64", [], busy(issue=0.45, fp64=0.9), {}),
    "tensor cores, by their measured roof": ("tensor", [], busy(tensor=0.3) | {"tensor_bf16": 6000 * MB}, {}),
    "a quarter of the lanes": ("divergence", [("divergence", 75)], busy(issue=0.9) | FEW_LANES, {}),
    "guarded accesses": ("divergence", [("divergence", 88)], busy(issue=0.9) | SPARSE | GUARDED, {}),
    "accesses to single bytes": ("issue", [("instructions", 50)], busy(issue=0.9) | SPARSE, {}),
    "a few lanes in a kernel that waits": ("memory_latency", [("memory_latency", 45)], waits(memory=0.9) | {
        "lane_instructions": 0.8 * CYCLES}, {}),

    "waits for memory": ("memory_latency", [("memory_latency", 40)], STREAM | waits(memory=0.8), {}),
    "the same with few warps": ("memory_latency", [("low_occupancy", 76)], STREAM | waits(memory=0.8),
                                {"dynamic_shared_bytes": 200_000}),
    "a full queue looks like a wait": ("shared", [("shared_traffic", 44)],
                                       conflicts(0.65, ways=1) | waits(memory=0.9), {}),
    "a chain": ("dependency", [("dependency", 35)], waits(dependency=0.3, shared=0.4), {}),
    "barriers, with issue slots two thirds full":
        ("barrier", [("barrier", 24)], busy(issue=0.65) | waits(barrier=0.8), {}),
    "a producer's waits do not count": ("barrier", [("barrier", 80)], {
        "wait_memory_cycles": 2000, "producer_wait_memory_cycles": 1800, "wait_barrier_cycles": 800}, {}),

    "lanes on one address": ("atomics", [("atomic_collisions", 88)], ATOMICS | {"atomic_turns": 40_000}, {}),
    "warps on one address": ("atomics", [("atomic_traffic", 50)],
                             ATOMICS | {"atomic_turns": 40_000, "atomic_requests": 40_000}, {}),
    "lanes on one word of shared memory": ("atomics", [("atomic_collisions", 88)], conflicts(0.9, ways=16) | {
        "shared_atomic_wavefronts": 0.9 * CYCLES, "shared_store_wavefronts": 0.9 * CYCLES,
        "shared_store_wavefronts_ideal": 0.9 * CYCLES / 16}, {}),
    "a few atomics": ("memory_latency", [("memory_latency", 45)],
                      ATOMICS | {"atomic_turns": 2000} | waits(memory=0.9), {}),
    "a tail": ("tail", [("tail", 70)], {"sm_active_cycles": 0.3 * CYCLES} | waits(dependency=0.9), {}),
    "a tail at the DRAM roof": ("dram", [], traffic(read=80 * MB) | {"sm_active_cycles": 0.5 * CYCLES}, {}),
    "few blocks": ("small_grid", [("small_grid", 80)], waits(memory=0.9), {"grid_x": 20}),
    "short blocks": ("launch_rate", [("short_blocks", 76)], STREAM | {"resident_warp_cycles": 8 * CYCLES},
                     {"grid_x": 100_000}),
    "no wait stands out, and issue slots are half full":
        ("issue", [("instructions", 50)], busy(issue=0.55) | waits(memory=0.4, barrier=0.3), {}),
    "a pipe just under the issue slots":
        ("issue", [("instructions", 50)], busy(issue=0.62, int=0.58) | waits(memory=0.55), {}),
    "DRAM just under the issue slots": ("dram", [], busy(issue=0.7) | traffic(read=65 * MB), {}),
    "L2 feeds tensor cores": ("tensor", [], busy(tensor=0.7) | {"l2_read_bytes": 225 * MB}, {}),
    "unmeasured waits that loads explain": (
        "memory_latency", [("low_occupancy", 76)],
        STREAM | {"resident_warp_cycles": 8 * CYCLES}, {"dynamic_shared_bytes": 200_000}),
    "no unit is busy, and the waits are unknown": (None, [], STREAM, {}),
}


@pytest.mark.parametrize("limiter, advice, counts, shape", CASES.values(), ids=CASES)
def test_limiter_and_advice(report, limiter, advice, counts, shape):
    launch(report, counts=counts, shape=shape)
    found = report.json()
    kernel, = found["kernels"]
    assert (kernel["limiter"], advice_of(report)) == (limiter, advice)
    assert all(each["stake_ns"] <= kernel["best_saving_ns"] for each in found["advice"])
    assert not any(word in (kernel["limiter_evidence"] or "") for word in ("nan", " - ", "inf"))


def test_a_launch_without_a_time_or_counts_has_no_limiter_and_a_brief_one_is_the_launchs_own(report):
    launch(report, "untimed", None, conflicts(0.9, ways=2))
    launch(report, "uncounted")
    launch(report, "brief", 2 * US, {"sm_active_cycles": 1000, "warp_instructions": 10})
    assert [row["limiter"] for row in report.csv("--by", "launch")] == ["", "", "launch_rate"]


@pytest.mark.parametrize("time_ns", [300 * US, 2000 * US])
def test_a_launch_that_was_held_up_gets_no_other_limiter(report, time_ns):
    for _, _, counts, shape in CASES.values():
        launch(report, counts=waits(memory=0.9) | counts, shape=shape)
        launch(report, time_ns=time_ns, counts=waits(memory=0.9) | counts, shape=shape)
    found = [row["limiter"] for row in report.csv("--by", "launch")]
    assert [name for name, alone, held_up in zip(CASES, found[::2], found[1::2], strict=True)
            if held_up not in ("", alone)] == []


@pytest.mark.parametrize("time_ns, cycles", [(51_500, 50_000), (101_500, 100_000), (130_000, 100_000),
                                             (155_000, 120_000), (1000 * US, 100_000)],
                         ids=["slowed by probes", "as long", "at a lower clock", "with colder caches", "held up"])
def test_a_launchs_time_bounds_the_cycles_of_its_copy(report, time_ns, cycles):
    launch(report, time_ns=time_ns, counts=busy(issue=0.3))
    got = report.csv()[0]
    assert float(got["elapsed_cycles"]) == pytest.approx(cycles, abs=1)
    assert float(got["issue_share"]) == pytest.approx(0.3 * 100_000 / cycles, rel=1e-3)


def test_tries_for_registers_count_as_instructions(report):
    tries = {"setmaxnreg_warp_instructions": 0.4 * CYCLES}
    launch(report, counts=busy(issue=0.3) | tries)
    launch(report, "uncounted", 99 * US, dict.fromkeys(busy()) | tries)
    assert [(got["warp_instructions"], got["issue_share"], got["active_lanes"]) for got in report.csv()] == [
        ("16000000", "0.406091", "32"), ("", "", "")]


def test_a_note_says_which_kernels_were_held_up(report):
    launch(report, "stream", 2000 * US, traffic(read=90 * MB) | waits(memory=0.9))
    launch(report, "chase", 300 * US, traffic(read=MB) | waits(memory=0.9))
    assert [row["limiter"] for row in report.csv()] == ["", "memory_latency"]
    assert advice_of(report) == [("memory_latency", 135)]
    assert "stream: a launch takes 2.00 ms, and its copy only 100 us" in report.text()
    assert "chase: a launch" not in report.text()


def test_a_kernel_has_the_limiter_of_most_of_its_time(report):
    for counts in (conflicts(0.9, ways=2), traffic(read=90 * MB), traffic(read=80 * MB)):
        launch(report, counts=counts)
    launch(report, "other")
    found = report.json()
    assert (found["kernels"][0]["limiter"], found["run"]["diagnosed_time_share"]) == ("dram", 0.75)
    assert "Diagnosis: 75% of the kernels' time has a limiter" in report.text()
    assert "In launches with 33% of its time: bank conflicts." in report.text("-k", "k")


@pytest.mark.parametrize("long_one", [None, STREAM], ids=["uncounted", "unexplained"])
def test_a_brief_launch_does_not_speak_for_a_long_one(report, long_one):
    launch(report, time_ns=2 * US, counts={"warp_instructions": 10})
    launch(report, counts=long_one)
    assert report.json()["kernels"][0]["limiter"] is None


def test_advice_names_the_line_with_most_of_the_fault_or_else_the_instruction(report):
    launch(report, counts=conflicts(0.9, ways=16))
    report.add("files", path="/src/<b>\x1b.cu")
    sites = [(0x10, 7, 900, 900), (0x20, 9, 320, 10), (0x30, 9, 640, 20), (0x40, 11, 700, 100)]
    for offset, line, passes, least in sites:
        report.add_line(line, {"shared_wavefronts": passes, "shared_wavefronts_ideal": least}, offset=offset,
                        opcode="LDS")
    advice, = report.json()["advice"]
    assert [advice[key] for key in ("file", "line", "offset", "opcode")] == ["/src/<b>\x1b.cu", 9, 0x30, "LDS"]
    assert "Bank conflicts: k at <b>\\x1b.cu:9 (about 88.9 us at stake)\n  Accesses there have 32-way" in report.text()
    report.db.execute("UPDATE sites SET file_id = NULL, line = NULL")
    assert "Bank conflicts: k at offset 0x30 (LDS) (about" in report.text()


@pytest.mark.parametrize("shape, cap", [
    ({"dynamic_shared_bytes": 200_000}, "8 of an SM's 64 warps by 200 kB of shared memory a block"),
    ({"registers": 128}, "16 of an SM's 64 warps by 128 registers a thread"),
    ({"block_x": 32}, "32 of an SM's 64 warps by blocks of 32 threads"),
    ({"grid_x": 200}, "16 of an SM's 64 warps by the grid's 200 blocks")])
def test_advice_says_what_caps_occupancy(report, shape, cap):
    launch(report, counts=waits(memory=0.9), shape=shape)
    advice, = report.json()["advice"]
    assert advice["rule"] == "low_occupancy" and advice["evidence"].endswith(f"Occupancy is capped at {cap}.")


@pytest.mark.parametrize("name, remedy", [("_ZN2at6native18elementwise_kernelEv", "Pass contiguous data"),
                                          ("triton_poi_fused_add_0", "Pass contiguous data"),
                                          ("loop_over_rows", "Use 32-bit indices")])
def test_a_librarys_kernel_gets_advice_for_its_caller(report, name, remedy):
    launch(report, name, counts=busy(issue=0.9))
    assert report.json()["advice"][0]["remedy"].startswith(remedy)


def test_the_limiters_advice_comes_before_a_larger_stake_of_the_same_kernel(report):
    launch(report, counts=traffic(read=4 * MB) | {
        "ffma": 100 * MB, "requested_read_bytes": 800 * MB, "sector_read_bytes": 500 * MB,
        "global_load_requests": 0.8 * CYCLES, "global_wavefronts": 0.8 * CYCLES})
    launch(report, "other", counts=conflicts(0.9, ways=2))
    assert advice_of(report) == [("rereads", 44), ("no_tensor_cores", 90), ("bank_conflicts", 50)]


def test_a_pass_that_did_not_run_is_explained_in_every_format(report):
    missing = {"banks": "it has no free register", "clock": "it has no free register", "cache": "no room"}
    for name in "ab":
        launch(report, name, counts=busy(issue=0.9) | {"missing": missing})
    said = "banks, clock: it has no free register; cache: no room"
    assert f"Passes that did not run:\n  a and 1 more, 100% of the time: {said}\n" in report.text()
    assert [row["missing_passes"] for row in report.csv() + report.json("--by", "launch")["launches"]] == [said] * 4
    assert (report.csv()[0]["limiter"], report.csv()[0]["wait_memory"]) == ("issue", "")


def test_each_figure_says_how_it_was_got(report):
    got = report.json()["provenance"]
    assert [got[name] for name in "active_lanes issue_share flops_per_second l1_hit_rate dram_bytes".split()] == [
        "exact", "measured", "measured", "modelled", "modelled"]


def test_the_picture_marks_the_modelled_traffic(report):
    launch(report, counts=traffic(read=MB) | {"fadd": 100 * MB, "dram_read_bytes": 10 * MB, "l2_read_bytes": 100 * MB})
    svg = ElementTree.fromstring(report.text("--format", "svg"))
    marks = {mark[0].text: float(mark.get("d")[1:].split()[0]) for mark in svg.findall("{*}path") if len(mark)}
    point = next(float(disc.get("cx")) for disc in svg.findall("{*}circle") if len(disc))
    l2, dram = marks["k\nmodelled at L2"], marks["k\nmodelled at DRAM"]
    assert len(marks) == 2 and l2 < dram and point - dram == pytest.approx(dram - l2, abs=0.3)


@pytest.mark.parametrize("before, after, cause", [
    (conflicts(0.9, ways=32), traffic(read=40 * MB) | conflicts(0.03, ways=1),
     "The limiter was bank conflicts, and is now DRAM. "
     "In a launch, passes through shared memory went from 9.00 M to 300 k."),
    (traffic(read=80 * MB), traffic(read=40 * MB),
     "The limiter is still DRAM. In a launch, bytes at DRAM went from 80.0 MB to 40.0 MB."),
    (busy(issue=0.9), busy(issue=0.9) | {"elapsed_cycles_ns": 50 * US},
     "The limiter is still issue slots. The SM clock went from 1.00 to 2.00 GHz."),
    (None, traffic(read=40 * MB), None)], ids=["mended", "less work", "the clock", "not counted"])
def test_diff_says_which_cause_changed(tmp_path, before, after, cause):
    paths = tmp_path / "before", tmp_path / "after"
    for path, time_ns, counts in zip(paths, (100 * US, 50 * US), (before, after)):
        launch(make(path), time_ns=time_ns, counts=counts)
    text, data = (subprocess.check_output([CUPROBE, "diff", *paths, "--format", form], text=True)
                  for form in ("text", "json"))
    assert json.loads(data)["kernels"][0]["cause"] == cause
    assert f"k: {cause}" in " ".join(text.split()) if cause else "limiter" not in text


@pytest.mark.parametrize("kind, warnings", [("add-for-debugging", 1), ("add-with-lines", 0)])
def test_a_debug_build_is_warned_of_once(machine, kind, warnings):
    result = machine.trace(f"kernel {kind} a launch kernel {kind} b launch sync")
    assert result.stderr.count("built with -G") == warnings


def test_absurd_figures_break_nothing(report):
    names = [name for name in launches_of("clinic")[0] if name in PASS_OF]
    for i, value in enumerate((0, 1, 2 ** 63 - 1)):
        for name in names:
            launch(report, f"k{i}", counts=dict.fromkeys(names, value) | {name: (2 ** 63 - 1, 0, 1)[i]})
    report.db.execute("UPDATE launches SET shape_id = NULL WHERE id % 2")
    for options in (["--all"], ["--all", "-k", "regex:k"], ["--by", "launch"], ["--format", "json"]):
        assert run(report.path, *options).returncode == 0


def test_without_a_clock_of_its_own_a_launch_has_that_of_the_roofs(report):
    launch(report, counts=busy(issue=0.9) | {"elapsed_cycles": None})
    assert (report.csv()[0]["issue_load"], report.csv()[0]["limiter"]) == ("", "")
    report.db.execute("UPDATE roofs SET sm_clock_khz = 1200000")
    assert (report.csv()[0]["issue_load"], report.csv()[0]["limiter"]) == ("0.75", "issue")
