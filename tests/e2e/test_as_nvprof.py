"""`cuprobe nvprof`."""
import csv
import re

import pytest

SCRIPT = """upload 2048 value 3 takes 1000 kernel scale _Z4gemmPKf launch value 5 takes 3000 launch
            kernel add other grid 2 launch clear 64 sync"""


def nvprof(machine, *flags, script=SCRIPT):
    result = machine.cuprobe("nvprof", *flags, *(machine.script(script) if script else []))
    assert (result.returncode, result.stdout) == (0, ""), result.stderr
    return result.stderr


def table(text):
    return list(csv.DictReader(line for line in text.splitlines() if not line.startswith("=")))


def test_the_summary(machine):
    text = nvprof(machine)
    assert re.match(r"==(\d+)== NVPROF is profiling process \1, command: .*\n==\1== Profiling application: .*\n"
                    r"==\1== Profiling result:\n +Type +Time\(%\) +Time +Calls +Avg +Min +Max +Name\n", text)
    assert re.search(r"% +4.0000us +2 +2.0000us +1.0000us +3.0000us +gemm\(float const\*\)\n", text)
    assert [text.count(words) for words in ("GPU activities:", "API calls:",
                                            "[CUDA memcpy HtoD]", "[CUDA memset]")] == [1] * 4


def test_the_summary_as_csv(machine):
    units, *rows = table(nvprof(machine, "--csv", "-u", "ns"))
    assert list(units.values()) == ["", "%", "ns", "", "ns", "ns", "ns", ""]
    for group in ("GPU activities", "API calls"):
        assert sum(float(row["Time(%)"]) for row in rows if row["Type"] == group) == pytest.approx(100)
    assert [(row["Time"], row["Calls"]) for row in rows if "gemm" in row["Name"]] == [("4000.000000", "2")]


def test_traces(machine):
    nvprof(machine, "-o", "run.nvvp")
    flags = ("--print-gpu-trace", "--csv", "--demangling", "off")
    units, *rows = table(nvprof(machine, "-i", "run.nvvp", *flags, script=None))
    assert [row["Name"] for row in rows] == ["[CUDA memcpy HtoD]", "_Z4gemmPKf", "_Z4gemmPKf", "other", "[CUDA memset]"]
    assert (rows[0]["Size"], units["Size"]) == ("2.000000", "KB")
    assert (rows[3]["Grid X"], rows[2]["Duration"]) == ("2", "3.000000")
    calls = table(nvprof(machine, "-i", "run.nvvp", "--print-api-trace", "--csv", script=None))
    assert [call["Name"] for call in calls if call["Correlation_ID"]
            == rows[3]["Correlation_ID"]] == ["cudaLaunchKernel"]
    text = nvprof(machine, "--print-gpu-trace", script="kernel add k launch sync")
    assert re.search(r"\(1 1 1\) +\(32 1 1\).* k \[\d+\]\n", text) and "Throughput" not in text


def test_metrics(machine):
    nvprof(machine, "--csv", "--log-file", "log", "-m", "flop_count_sp,gld_efficiency", "--metrics", "flop_cont_sp")
    rows = table((machine.folder / "log").read_text())
    assert [(row["Metric Name"], row["Min"], row["Max"], row["Avg"]) for row in rows if row["Invocations"] == "2"] == [
        ("flop_count_sp", "192", "320", "256"), ("gld_efficiency", *["100.000000%"] * 3),
        ("flop_cont_sp", *["n/a"] * 3)]


def test_events_come_before_metrics(machine):
    text = nvprof(machine, "--csv", "-e", "warps_launched", "-m", "flop_count_sp,flop_cont_sp", "--kernels", "late")
    events, metrics = re.split(r"==\d+== \w+ result:\n", text)[2:]
    assert "did you mean flop_count_sp?" in text and "no effect without --metrics after them" in text
    assert [list(row.values())[2:] for row in table(events)] == [
        ["2", "warps_launched", "1", "1", "1", "2"], ["1", "warps_launched", "2", "2", "2", "2"]]
    assert len(table(metrics)) == 4


def test_hardware_counters_give_nvprofs_metrics(machine):
    text = nvprof(machine, "-m", "dram_read_bytes", script="kernel scale k launch sync")
    assert re.search(r'Invocations {31}Metric Name .*\nDevice "Fake GPU 0 \(0\)"\n    Kernel: k\n'
                     r" {10}1 +dram_read_bytes .* \d+\n", text) and "modelled" not in text


@pytest.mark.parametrize("kernels, flops", [("gem", ["192", "320"]), ("::gemm:2", ["320"]), ("^o", ["64"])])
def test_each_launchs_metrics_after_an_import(machine, kernels, flops):
    assert "Generated result file: r" in nvprof(machine, "--kernels", kernels, "-m", "flop_count_sp", "-o", "r")
    rows = table(nvprof(machine, "-i", "r", "--print-gpu-trace", "--csv", script=None))
    assert [row["flop_count_sp"] for row in rows[1:]] == flops


@pytest.mark.parametrize("flags, words", [
    ("-m cuprobe__flop", "did you mean cuprobe__flops?"), ("--profile-all-processes", "cannot be served"),
    ("-m ipc --kernels k -m all", "before every --metrics"), ("-u hours", "choose auto")])
def test_misuse(machine, flags, words):
    result = machine.cuprobe("nvprof", *flags.split(), *machine.script("print ran"))
    assert (result.returncode, result.stdout) == (2, "") and words in result.stderr
