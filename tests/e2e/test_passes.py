"""The passes after the work pass, from the agent to the report."""
import csv

import pytest

FIELDS = {"instructions": "warp_instructions", "occupancy": "achieved_occupancy", "banks": "global_wavefronts",
          "cache": "dram_read_bytes"}


def launches(machine):
    table = machine.cuprobe("report", machine.report.path, "--by", "launch", "--format", "csv").stdout
    return list(csv.DictReader(table.splitlines()))


def passes_of(launch):
    return {name for name, field in FIELDS.items() if launch[field]}


def test_every_pass_runs_unasked_and_later_launches_inherit_it(machine, run):
    run("kernel add k grid 2 block 64 launch launch checksum")
    for launch in launches(machine):
        assert int(launch["warp_instructions"]) * 32 == int(launch["thread_instructions"]) > 0
        assert (launch["active_lanes"], launch["global_wavefronts"], launch["dram_read_bytes"]) == ("32", "8", "512")
        assert float(launch["sm_clock_ghz"]) == pytest.approx(1.5, rel=0.02)
        assert 0 < float(launch["achieved_occupancy"]) < 2 / 64


def test_waits_go_to_the_loads_that_cause_them(machine, run):
    run("kernel add k grid 32 block 128 launch checksum")
    assert float(launches(machine)[0]["wait_memory"]) > 0.6


@pytest.mark.parametrize("asked, given", [("work", set()), ("cache", {"cache"}),
                                          ("banks", {"instructions", "occupancy", "banks"})])
def test_collect_narrows_the_passes(machine, run, asked, given):
    run("kernel add k launch checksum", "--collect", asked)
    assert passes_of(launches(machine)[0]) == given


def test_a_graphs_kernels_are_diagnosed_and_run_once(machine, run):
    run("stream 1 begin-capture kernel add k launch launch end-capture replay checksum")
    assert [passes_of(launch) for launch in launches(machine)] == [set(FIELDS)] * 2


def test_verify_covers_every_pass(machine, run):
    assert "1 of 1 replays wrote just what" in run("kernel add k launch checksum", "--verify").stderr


def test_a_pass_that_fails_the_self_test_costs_the_others_nothing(machine):
    machine.env |= {"CUPROBE_SELF_TEST": "add_one", "FAKE_CUDA_MISCOMPILES": "lines"}
    for is_first in (True, False):
        said = machine.count("kernel add k launch sync").stderr
        assert ("testing counting" in said) == is_first and "failed the self-test of these passes: banks." in said
        [launch] = launches(machine)
        assert passes_of(launch) == set(FIELDS) - {"banks"} and launch["fadd"] == "32"
        assert "banks: it failed the self-test" in launch["missing_passes"]
