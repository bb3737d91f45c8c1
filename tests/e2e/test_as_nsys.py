"""`cuprobe nsys`, and the export to nsys's tables."""
import csv
import json
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest
from made_report import ROOT, run

GPT2 = ROOT / "tests/e2e/reports/gpt2-h200.cuprobe"
SCRIPT = """upload 2000 push "step';--" takes 1000 kernel add _ZN2ns4gemmIfEEvPKT_ launch takes 3000 launch pop
            mark here range-in-domain lib inside start-range wide kernel add other launch end-range clear 64 sync"""


def query(path, sql):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(sql).fetchall()


@pytest.fixture
def report(machine):
    assert machine.cuprobe("nsys", "profile", "-t", "cuda,nvtx", "--export=sqlite",
                           *machine.script(SCRIPT)).returncode == 0
    return machine.folder / "report1.nsys-rep"


def stats(machine, *arguments):
    result = machine.cuprobe("nsys", "stats", *arguments)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_summaries(machine, report):
    assert stats(machine, "-r", "gpukernsum", "-f", "csv", report).splitlines()[:2] == [
        "Time (%),Total Time (ns),Instances,Avg (ns),Med (ns),Min (ns),Max (ns),StdDev (ns),Name",
        "57.1,4000,2,2000.0,2000.0,1000,3000,1414.2,void ns::gemm<float>(const float *)"]
    rows = json.loads(stats(machine, report.with_suffix(".sqlite"), "--report=cuda_gpu_kern_sum:base", "--format=json"))
    assert [(row["Name"], row["Instances"]) for row in rows] == [("gemm", 2), ("other", 1)]
    ranges = csv.DictReader(stats(machine, "-r", "nvtx_sum", "-f", "csv", report).splitlines())
    assert {(row["Style"], row["Range"]) for row in ranges} == {
        ("PushPop", ":step';--"), ("PushPop", "lib:inside"), ("StartEnd", ":wide")}
    assert stats(machine, report).count(" ** ") == 5


def test_summaries_into_files(machine, report):
    assert stats(machine, "-r", "cuda_gpu_mem_size_sum,cuda_gpu_trace", "-o", ".", report) == ""
    assert "0.002,1,0.002" in (machine.folder / "report1_cuda_gpu_mem_size_sum.csv").read_text()
    assert len((machine.folder / "report1_cuda_gpu_trace.csv").read_text().splitlines()) == 6
    again = ("nsys", "stats", "-r", "cuda_gpu_trace", "-o", "report1", report)
    assert [machine.cuprobe(*again, *more).returncode for more in ([], ["--force-overwrite=true"])] == [1, 0]


def test_a_kernel_is_joined_to_its_range(report):
    assert query(report.with_suffix(".sqlite"), """
        SELECT n.text, s.value, sum(k.end - k.start) FROM CUPTI_ACTIVITY_KIND_KERNEL k
        JOIN CUPTI_ACTIVITY_KIND_RUNTIME r
            ON r.correlationId = k.correlationId AND r.globalTid >> 24 = k.globalPid >> 24
        JOIN NVTX_EVENTS n ON n.globalTid = r.globalTid AND n.start <= r.start AND r.end <= n.end
        JOIN StringIds s ON s.id = k.shortName WHERE n.eventType IN (59, 60) GROUP BY 1, 2""") == [
            ("step';--", "gemm", 4000), ("wide", "other", 3000)]
    assert query(report.with_suffix(".sqlite"), """SELECT label, bytes FROM CUPTI_ACTIVITY_KIND_MEMCPY
        JOIN ENUM_CUDA_MEMCPY_OPER ON id = copyKind""") == [("Host-to-Device", 2000)]


def test_the_export_of_a_real_run_has_the_reports_totals(tmp_path):
    export = tmp_path / "gpt2.sqlite"
    assert run(GPT2, "--format", "nsys-sqlite", "-o", export).returncode == 0
    ours = json.loads(run(GPT2, "--format", "json").stdout)
    assert dict((name, (count, ns)) for name, count, ns in query(export, """SELECT value, count(*), sum(end - start)
        FROM CUPTI_ACTIVITY_KIND_KERNEL JOIN StringIds ON id = mangledName GROUP BY 1""")) == {
            kernel["mangled_name"]: (kernel["launches"], kernel["time_ns"]) for kernel in ours["kernels"]}
    calls = sum(row["count"] for row in ours["calls"])
    assert query(export, "SELECT count(*) FROM CUPTI_ACTIVITY_KIND_RUNTIME") == [(calls,)]
    assert query(export, "SELECT name, smCount, clockRate FROM TARGET_INFO_GPU") == [
        ("NVIDIA H200", 132, 1_980_000_000)]


@pytest.mark.skipif(not shutil.which("nsys"), reason="Nsight Systems is not installed")
@pytest.mark.parametrize("name", ["nvtx_sum", "cuda_api_sum", "cuda_gpu_kern_sum", "cuda_gpu_mem_time_sum",
                                  "cuda_gpu_mem_size_sum", "cuda_gpu_sum"])
def test_nsys_itself_makes_the_same_summary_of_the_export(machine, report, name):
    export = report.with_suffix(".sqlite").rename(machine.folder / "alone.sqlite")
    theirs = subprocess.check_output(["nsys", "stats", "-q", "-r", name, "-f", "csv", export], text=True)
    assert sorted(csv.reader(theirs.strip().splitlines())) == sorted(
        csv.reader(stats(machine, "-r", name, "-f", "csv", report).splitlines()))


def test_profile_flags(machine):
    script = machine.script("kernel add early launch start-profiler kernel add late launch sync stop-profiler")
    result = machine.cuprobe("nsys", "profile", "--stats=true", "-o", "a", "-f", "true", "-c",
                             "cudaProfilerApi", "-s", "none", "--trace=cuda,osrt", *script)
    assert " late\n" in result.stdout and "early" not in result.stdout and (machine.folder / "a.sqlite").exists()
    assert "--trace osrt has no effect" in result.stderr and "--sample" not in result.stderr
    assert "early" in machine.cuprobe("nsys", "profile", "--stats", "true", *script).stdout
    assert machine.cuprobe("nsys", "profile", "-e", "FAKE_CUDA_SM=86", "-o",
                           "b", "--export", "sqlite", *script).returncode == 0
    assert query(machine.folder / "b.sqlite", "SELECT computeMinor FROM TARGET_INFO_GPU") == [(6,)]


@pytest.mark.parametrize("words, complaint", [
    ("", "needs a command"), ("launch x", "needs a command"), ("profile", "name a program"),
    ("profile -c nvtx x", "choose none or cudaProfilerApi"), ("profile -f maybe x", "true or false"),
    ("stats", "name one report"), ("stats -r osrt_sum x", "no report 'osrt_sum'"), ("export -t hdf x", "only sqlite")])
def test_misuse(machine, words, complaint):
    result = machine.cuprobe("nsys", *words.split())
    assert result.returncode == 2 and complaint in result.stderr
