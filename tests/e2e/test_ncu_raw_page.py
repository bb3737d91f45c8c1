"""What `cuprobe ncu` shows unasked, against pages that ncu 2025.3 made of kernels.cu on an H200."""
import csv
import shutil
import sqlite3
from contextlib import closing

import pytest
from made_report import ROOT

KERNELS = ROOT / "tests/e2e/reports/kernels-h200.cuprobe"
FFMA = "sm__sass_thread_inst_executed_op_ffma_pred_on"
RAW = ("--csv", "--page", "raw", "--print-units", "base")
ASKED = {
    "counts": f"smsp__sass_thread_inst_executed_op_fadd_pred_on.sum,{FFMA}.avg",
    "hardware": "dram__bytes.sum.per_second,l1tex__t_sector_hit_rate.pct,lts__t_bytes,gpu__time_duration.avg,"
                "sm__throughput.avg.pct_of_peak_sustained_elapsed",
    "launch": "launch__grid_size",
}


def table(text):
    return list(csv.DictReader(line for line in text.splitlines() if line.startswith('"')))


def pages(machine, kind):
    """Ours is of a run that asked for those metrics."""
    report = shutil.copy(KERNELS, machine.folder)
    with closing(sqlite3.connect(report)) as database, database:
        database.execute("INSERT INTO peer_options (tool, name, value) VALUES ('ncu', 'metrics', ?)", [ASKED[kind]])
    ours = table(machine.cuprobe("ncu", "-i", report, *RAW).stdout)
    return ours, table((ROOT / f"tests/gpu/reference/ncu-h200-raw-{kind}.csv").read_text())


@pytest.mark.parametrize("kind", ASKED)
def test_the_header_is_ncus(machine, kind):
    ours, theirs = pages(machine, kind)
    assert list(ours[0].items()) == list(theirs[0].items())


def test_units_and_known_values_are_ncus(machine):
    ours, theirs = pages(machine, "counts")
    known = [name for name, value in ours[1].items() if "__" in name and value != "n/a"]
    known.remove("launch__occupancy_limit_shared_mem")  # modelled
    assert ours[0] == theirs[0] and len(known) >= 45 and f"{FFMA}.avg" in known
    assert [[row[name] for name in known] for row in ours] == [
        [row[name].replace(",", "") for name in known] for row in theirs]


def test_the_drivers_attributes_are_kept_and_merged(machine):
    for name in "ab":
        assert machine.cuprobe("ncu", "-o", name, *machine.script("launch sync")).returncode == 0
    assert machine.cuprobe("merge", "a.ncu-rep", "b.ncu-rep", "-o", "both.cuprobe").returncode == 0
    _, *rows = table(machine.cuprobe("ncu", "-i", "both.cuprobe", *RAW).stdout)
    assert [(row["device__attribute_max_shared_memory_per_block_optin"], row["device__attribute_ecc_enabled"])
            for row in rows] == [(str(227 << 10), "n/a")] * 2


def test_a_bare_name_has_every_roll_up_without_a_second_run(machine):
    result = machine.cuprobe("ncu", "--csv", "--metrics", FFMA, *machine.script("kernel scale k value 7 launch sync"))
    assert [(row["Metric Name"].removeprefix(FFMA), row["Metric Value"]) for row in table(result.stdout)] == [
        (".avg", "56"), (".max", "n/a"), (".min", "n/a"), (".sum", "224")]
    assert "program again" not in result.stderr


def test_the_raw_page_measures_the_other_roll_ups(machine):
    result = machine.cuprobe("ncu", *RAW, "--metrics", "dram__bytes.sum", *machine.script("kernel scale k launch sync"))
    units, row = table(result.stdout)
    names = [f"dram__bytes.{part}" for part in ("avg", "max", "min", "sum")]
    assert [units[name] for name in names] == ["byte"] * 4 and "n/a" not in [row[name] for name in names]


def test_a_figure_that_is_not_recorded_says_so(machine):
    result = machine.cuprobe("ncu", "-i", KERNELS, "--csv", "-c", "1", "--metrics", "launch__barrier_count")
    assert table(result.stdout)[0]["Metric Value"] == "n/a" and "does not record it" in result.stderr


def test_a_summary_gives_an_attribute_once(machine):
    rows = table(machine.cuprobe("ncu", "-i", KERNELS, *RAW, "-c", "1", "--print-summary", "per-kernel").stdout)
    assert [(row["Minimum"], row["Maximum"], row["Average"]) for row in rows
            if row["Metric Name"] == "device__attribute_display_name"] == [("", "", "NVIDIA H200")]
