"""Ranks, `merge` and `recover`."""
import csv
import json
import os
import shutil
import signal
import stat
from operator import itemgetter

import pytest
from made_report import ROOT, Report, run

GPT2 = ROOT / "tests/e2e/reports/gpt2-h200.cuprobe"


def launches(path):
    return list(csv.DictReader(run(path, "--by", "launch", "--format", "csv").stdout.splitlines()))


@pytest.mark.parametrize("variable", ["RANK", "OMPI_COMM_WORLD_RANK", "SLURM_PROCID"])
def test_each_process_has_its_rank(machine, variable):
    machine.trace(" ".join(f"fork {{ setenv {variable} {rank} exec {{ launch sync }} }}" for rank in (0, 3, "x")))
    assert [launch["rank"] for launch in launches(machine.report.path)] == ["0", "3", ""]


def test_merged_runs_share_kernels_and_gpus_and_keep_all_else(machine):
    for name, script in [("late", "kernel add-with-lines k launch kernel scale one value 2 launch"),
                         ("it's.later", "upload 64 push r kernel scale one value 5 launch pop")]:
        machine.count(f"{script} sync", env={"RANK": str(len(name))})
        machine.report.path.rename(machine.folder / f"{name}.cuprobe")
    parts = sorted(machine.folder.iterdir(), reverse=True)
    assert machine.cuprobe("merge", "-o", machine.report.path, *parts[::-1]).returncode == 0

    merged, alone = launches(machine.report.path), [launch for part in parts for launch in launches(part)]
    kept = itemgetter("name", "ffma", "fadd", "time_ns", "counts_source", "rank", "pid", "block_x")
    assert list(map(kept, merged)) == list(map(kept, alone))
    assert [launch["host"] for launch in merged] == ["late", "late", "it's.later"]
    first, second = machine.report.column("SELECT started_ns FROM runs ORDER BY id")
    assert int(merged[2]["start_ns"]) - int(alone[2]["start_ns"]) == second - first > 0
    whole = json.loads(run(machine.report.path, "--by", "range", "--format", "json").stdout)
    assert (len(whole["devices"]), [(row["name"], row["flops"]) for row in whole["ranges"]]) == (1, [("r", 320)])
    assert machine.report.column("SELECT count(*) FROM kernels") == [2]
    assert run(machine.report.path, "--by", "line", "--format", "csv").stdout.count("\n") > 1


def test_a_real_report_twice_has_twice_the_work(machine):
    copy = shutil.copy(GPT2, machine.folder / "copy")
    assert machine.cuprobe("merge", "-o", "both", GPT2, copy).returncode == 0
    one, both = (json.loads(run(path, "--format", "json").stdout) for path in (GPT2, machine.folder / "both"))
    assert [(row["name"], 2 * row["flops"], 2 * row["time_ns"]) for row in one["kernels"]] == [
        (row["name"], row["flops"], row["time_ns"]) for row in both["kernels"]]
    assert one["devices"] == both["devices"]


def test_merge_refuses_what_would_mislead_or_lose(machine):
    copy = shutil.copy(GPT2, machine.folder / "copy")
    (machine.folder / "junk").write_text("no report")
    undated = Report(machine.folder / "undated").path
    for words, complaint in [([copy, copy], "named twice"), ([copy, "junk"], "junk"), ([copy], "two reports"),
                             (["-fo", copy, GPT2, copy], "overwrite the report"), ([copy, undated], "when it started")]:
        result = machine.cuprobe("merge", "-o", "out", *words)
        assert result.returncode and complaint in result.stderr
    assert sorted(path.name for path in machine.folder.iterdir()) == ["copy", "junk", "undated"]


def test_a_run_is_recovered_after_cuprobe_is_killed(machine):
    script = "fork { kernel add child launch sync } kernel scale k value 7 repeat 3 { launch } sync await-flush"
    process = machine.start("roofline", "-o", "lost", *machine.script(f"{script} sleep 300 await-signal"))
    assert process.stdout.readline() == "ready\n"
    (folder,) = (machine.root / "tmp").iterdir()
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700

    def recover(*words):
        recovery = machine.start("recover", "-o", machine.report.path, *words)
        return recovery.communicate()[1], recovery.returncode
    assert "still being recorded" in recover(folder)[0] and "no killed run" in recover()[0]
    process.kill()
    process.wait()
    os.killpg(process.pid, 0)  # the program lives on
    message, status = recover()
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()

    assert status == 0 and "recovered" in message and str(folder) in message
    assert machine.report.of_launches("name", "ffma") == [("child", 0)] + [("k", 224)] * 3
    assert machine.report.rows("SELECT mode, exit_code FROM runs") == [{"mode": "roofline", "exit_code": None}]
    assert sorted(machine.report.column("SELECT complete FROM processes")) == [0, 1]
    assert "no records" in recover("-f", machine.folder)[0]


@pytest.mark.parametrize("flags, keeps_text", [([], False), (["--no-source"], False), (["--source"], True)])
def test_recovery_keeps_source_only_if_the_run_asked_for_it(machine, flags, keeps_text):
    (machine.folder / "kernel.cu").write_text("trade secret")
    script = "kernel add-with-lines k launch sync await-flush sleep 300 await-signal"
    process = machine.start("roofline", *flags, "-o", "lost", *machine.script(script))
    assert process.stdout.readline() == "ready\n"
    process.kill()
    process.wait()
    machine.start("recover", "-o", machine.report.path).communicate()
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    assert machine.report.column("SELECT count(*) FROM files WHERE path LIKE '%kernel.cu'") == [1]
    assert (b"trade secret" in machine.report.path.read_bytes()) == keeps_text


def dated(path):
    report = Report(path)
    report.db.execute("UPDATE runs SET started_at = 1")
    report.launch("k")
    return report


def test_a_merge_may_hold_any_number_of_hardware_metrics(machine):
    for part in "ab":
        report = dated(machine.folder / part)
        report.add("launch_samples", launch_id=1, sample_id=report.add("samples", pass_="hardware"))
        for number in range(200):
            metric = report.add("sample_metrics", name=f"{part}__{number}.sum", unit="", pass_="hardware",
                                provenance="hardware", level="launch")
            report.add("sample_values", sample_id=1, metric_id=metric, value=number, is_lower_bound=0)
    assert machine.cuprobe("merge", "-o", "both", "a", "b").returncode == 0
    assert [(row["a__199.sum"], row["b__7.sum"]) for row in launches(machine.folder / "both")] == [
        ("199", ""), ("", "7")]


@pytest.mark.parametrize("sql, lost", [("CREATE TABLE notes (text)", "table notes"),
                                       ("ALTER TABLE launches ADD label", "column launches.label")])
def test_merge_drops_nothing_in_silence(machine, sql, lost):
    dated(machine.folder / "a").db.execute(sql)
    result = machine.cuprobe("merge", "-o", "both", GPT2, "a")
    assert result.returncode == 1 and lost in result.stderr and os.listdir(machine.folder) == ["a"]


def test_merged_exports_of_ncu_show_the_metrics_of_both(machine):
    for name, metric in [("a", "cuprobe__flops.sum"), ("b", "cuprobe__unique_bytes.sum")]:
        machine.cuprobe("ncu", "-o", name, "--metrics", metric, "-k", name,
                        *machine.script(f"kernel add {name} launch sync"))
    assert machine.cuprobe("merge", "-o", "both", "a.ncu-rep", "b.ncu-rep").returncode == 0
    rows = list(csv.DictReader(machine.cuprobe("ncu", "-i", "both", "--csv", "--page", "raw", "--print-units",
                                               "base").stdout.splitlines()))
    assert [(row["Kernel Name"], row["cuprobe__flops.sum"], row["cuprobe__unique_bytes.sum"]) for row in rows[1:]] == [
        ("a", "32", "256"), ("b", "32", "256")]
