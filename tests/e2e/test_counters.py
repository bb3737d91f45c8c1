"""Hardware counters. The fake reads 10, 20 and 40 bytes of DRAM, L2 and L1 for each thread."""
import csv
import json
import sqlite3
import subprocess
from contextlib import closing
from xml.etree import ElementTree

import pytest

WORK = "kernel add a launch grid 3 kernel scale b value 2 launch launch print out sync"


def readings(machine, metric="dram__bytes.sum"):
    return machine.report.column(f"""
        SELECT (SELECT value FROM measurements JOIN metrics m ON m.id = metric_id
                WHERE launch_id = l.id AND m.name = '{metric}') FROM launches l ORDER BY call_ns""")


@pytest.mark.parametrize("replay", ["kernel", "application"])
def test_each_launch_gets_its_readings_beside_its_counts(machine, replay):
    assert machine.count(WORK, "--counters", "--replay", replay).stdout == "out\n"
    assert readings(machine) == [320, 960, 960] and readings(machine, "l1tex__t_bytes.sum") == [1280, 3840, 3840]
    assert machine.report.of_launches("ffma", "time_ns") == [(0, 2000), (192, 2000), (192, 2000)]
    assert machine.report.warnings == []


def test_named_metrics_and_their_units(machine):
    machine.count(WORK, "--metrics", "smsp__inst_executed,dram__bytes", "--metrics", "gpc__shared_with_others.avg")
    units = {row["name"]: row["unit"] for row in machine.report.rows("SELECT * FROM metrics")}
    assert units == {"smsp__inst_executed.sum": "inst/cycle", "gpc__shared_with_others.avg": "%",
                     "dram__bytes.sum": "byte", "lts__t_bytes.sum": "byte", "l1tex__t_bytes.sum": "byte"}
    assert readings(machine, "smsp__inst_executed.sum") == [16, 48, 48]
    assert readings(machine, "gpc__shared_with_others.avg") == [None] * 3


@pytest.mark.parametrize("names, complaint", [
    ("dram_bytes.sum", "did you mean dram__bytes.sum?"), ("lts__t_bytes.sun", "did you mean lts__t_bytes.sum?"),
    ("nothing_like_it", "`cuprobe metrics` lists them"), ("a,,b", "commas between"), ("$(a)", "commas between"),
    ("x" * 200, "commas between"), (",".join("a" * 300), "at most 253")], ids=lambda text: text[:20])
def test_a_bad_name_stops_it_before_the_run(machine, names, complaint):
    result = machine.count(WORK, "--metrics", names, status=2)
    assert complaint in result.stderr and result.stdout == ""


@pytest.mark.parametrize("env, flags, cause", [
    ({"FAKE_CUPTI_COUNTERS_ERROR": "35"}, [], "counters-denied"),
    ({"CUPROBE_DENY_COUNTERS": "1"}, [], "counters-denied"),
    ({"FAKE_CUPTI_COUNTERS_ERROR": "26"}, [], "dcgm-holds-counters"),
    ({"FAKE_CUPTI_FAULT": "counters-not-on-vgpu"}, [], "virtual GPU"),
    ({"CUPROBE_CUPTI_PATH": "old-cupti"}, [], "too old"), ({}, ["--backend", "events"], "need CUPTI")])
def test_without_counters_the_run_goes_on_with_counting(machine, env, flags, cause):
    env = {name: str(machine.fakes / value) if "PATH" in name else value for name, value in env.items()}
    result = machine.count(WORK, "--counters", *flags, env=env)
    assert cause in result.stderr and "running the program again" not in result.stderr
    assert machine.report.of_launches("ffma") == [0, 192, 192] and readings(machine) == [None] * 3
    assert "hardware counters could not be read" in machine.report.warnings[0]


@pytest.mark.parametrize("command", [["roofline", "--no-roofs", "--counters"], ["ncu", "--set", "basic"]])
def test_the_program_runs_once_and_computes_the_same(machine, command):
    script = machine.script("mark-run runs launch launch checksum")
    result = machine.cuprobe(*command, *script)
    assert (machine.folder / "runs").read_text() == "ran\n"
    assert subprocess.check_output(script, env=machine.env, cwd=machine.folder, text=True) in result.stdout


def test_a_launch_that_cannot_be_undone_is_not_measured(machine):
    machine.count("host-data launch launch sync", "--counters")
    assert readings(machine) == [None, None] and all("--replay application" in text for text in machine.report.warnings)


def test_what_is_not_measured_says_why(machine):
    machine.count("kernel add ncclKernel_x launch kernel add k launch launch stream 1 begin-capture launch end-capture "
                  "replay sync", "--counters", "--launch-skip", "0", "--launch-count", "2")
    assert readings(machine) == [None, 320, None, None]
    assert sorted(text for text in machine.report.warnings if "hardware" in text) == [
        "1 launch has no hardware counters: it waits for other ranks"]
    machine.count("stream 1 kernel add k begin-capture launch end-capture replay launch sync", "--counters")
    assert readings(machine) == [None, 320] and "inside graphs" in machine.report.warnings[0]


def test_a_launch_that_differs_gets_no_readings(machine):
    machine.count("launch in-pass measure { grid 2 } launch sync", "--counters", "--replay", "application")
    assert readings(machine) == [320, None] and "its grid differed" in machine.report.warnings[0]


def test_a_failure_during_the_run_loses_only_the_readings(machine):
    machine.count(WORK, "--counters", env={"FAKE_CUPTI_FAULT": "counters-busy-later"})
    assert readings(machine) == [None] * 3 and "cuptiRangeProfilerStart failed" in machine.report.warnings[0]


def test_kernels_that_wait_for_each_other_are_named_and_do_not_hang_cuprobe(machine):
    machine.count("kernel add k launch in-pass measure { kernel wait waiter launch } sync", "--counters",
                  "--replay", "application",
                  env={"CUPROBE_COUNTERS_SECONDS": "2"})
    assert readings(machine) == [320] and "hung in waiter" in machine.report.warnings[0]


def test_merged_reports_keep_their_readings(machine):
    for name, script in (("a", "launch sync"), ("b", "grid 2 launch sync")):
        machine.count(script, "--counters")
        machine.report.path.rename(machine.folder / name)
    assert machine.cuprobe("merge", "-o", machine.report.path, "a", "b").returncode == 0
    assert readings(machine) == [320, 640]


def test_the_listing(machine):
    def names(*words):
        return [line.split()[0] for line in machine.cuprobe("metrics", *words).stdout.splitlines()]

    assert len(names()) == 6 and names("t_bytes") == ["lts__t_bytes", "l1tex__t_bytes"]
    assert names("lts__t_bytes") == [f"lts__t_bytes.{part}" for part in ("avg", "max", "min", "sum", "sum.per_second")]
    for words, complaint in ((["dram_byte"], "did you mean dram__bytes?"), (["--chip", "XX1"], "chip XX1")):
        result = machine.cuprobe("metrics", *words)
        assert result.returncode == 1 and complaint in result.stderr


@pytest.fixture
def shown(machine):
    """Kernel b does 384 FLOPs in each launch. Only its first was measured."""
    machine.profile("roofline", WORK, "--metrics", "smsp__inst_executed.avg", "--launch-count", "2")
    return lambda *flags: machine.cuprobe("report", machine.report.path, *flags)


def test_tables_have_a_field_for_each_metric(shown):
    def column(by, name):
        return [row[name] for row in csv.DictReader(shown("--by", by, "--format", "csv").stdout.splitlines())]

    assert column("launch", "dram__bytes.sum") == ["320", "960", ""]
    assert column("kernel", "smsp__inst_executed.avg") == ["48", "16"]
    data = json.loads(shown("--format", "json").stdout)
    assert data["kernels"][0]["lts__t_bytes.sum"] == 1920
    assert {"name": "dram__bytes.sum", "unit": "byte"} in data["metrics"]
    text = [" ".join(line.split()) for line in shown().stdout.splitlines()]
    assert "b 960 B 1.92 kB 3.84 kB 0.40 0.20 0.10" in text and "b 1 48 inst/cycle" in text


def test_the_picture_gains_three_marks_for_each_kernel(shown):
    picture = ElementTree.fromstring(shown("--format", "svg").stdout)
    places = {path[0].text: float(path.get("d")[1:].split()[0]) for path in picture.findall("{*}path") if len(path)}
    assert len(places) == 6
    assert places["b\nmeasured at L1"] < places["b\nmeasured at L2"] < places["b\nmeasured at DRAM"]


@pytest.mark.parametrize("change", ["UPDATE sample_metrics SET name = 'a\",=b' WHERE name = 'dram__bytes.sum'",
                                    "DELETE FROM sample_metrics WHERE name = 'dram__bytes.sum'"])
def test_a_damaged_metric_is_refused(machine, shown, change):
    with closing(sqlite3.connect(machine.report.path)) as database, database:
        database.execute(change)
    assert shown().returncode == 1 and "damaged" in shown().stderr


@pytest.mark.parametrize("denied", [False, True])
def test_ncu_gives_the_hardwares_value_where_that_is_permitted(machine, denied):
    result = machine.cuprobe("ncu", "--metrics", "gpc__shared_with_others.sum,l1tex__t_bytes.sum,dram__bytes.sum",
                             "-o", "x", "--page", "details", *machine.script(WORK),
                             env={"CUPROBE_NO_COUNTERS": "1"} if denied else {})
    assert ("hardware counters measure it: gpc__shared" in result.stderr) and result.stdout.count("out\n") == 1
    assert ("~ l1tex__t_bytes.sum" in result.stdout) == ("modelled (~)" in result.stderr) == denied
    rows = csv.DictReader(machine.cuprobe("ncu", "-i", "x.ncu-rep", "--csv", "--page", "raw", "--print-units",
                                          "base").stdout.splitlines())
    assert ([row["dram__bytes.sum"] for row in rows] == ["byte", "320", "960", "960"]) != denied


def test_plain_ncu_runs_the_program_once(machine):
    result = machine.cuprobe("ncu", *machine.script(WORK))
    assert result.returncode == 0 and "Achieved Occupancy" in result.stdout and "program again" not in result.stderr


def test_the_viewer_offers_measured_bytes(machine, shown, page):
    page.open(machine.report.path, "roofline")
    page.click("L2")
    assert "for each L2 byte" in page.text() and len(page.each(".plot .mark")) == 2
    page.load("kernel/0")
    assert "dram__bytes.sum 960 B" in page.text() and "48 inst/cycle" in page.text()
