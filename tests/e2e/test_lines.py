"""Source lines, from a cubin's line table to the report's views."""
import csv
import io
import json
import os
import shutil

import pytest
from made_report import Report, refusal

SOURCE = "__global__ void k(float *data) {\n\tfloat v = data[i];\r\n    v += 1; // \x1b[2J\n    =data[i] = v;\n}"
KERNEL = "kernel add-with-lines k"


@pytest.fixture(autouse=True)
def without_the_programs_own_files(machine):
    machine.env["CUPROBE_NO_STACKS"] = "1"


@pytest.fixture
def source(machine):
    path = machine.folder / "kernel.cu"
    path.write_bytes(SOURCE.encode())
    return path


def view(machine, *options):
    result = machine.cuprobe("report", machine.report.path, *options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def lines(machine):
    return {row["line"]: row for row in json.loads(view(machine, "--format", "json"))["lines"] if row["file"]}


def test_each_line_has_its_work_over_all_launches(machine, source):
    machine.count(f"{KERNEL} grid 2 repeat 3 {{ launch }} grid 5 launch kernel add plain launch sync", "--source")
    threads, found = (3 * 2 + 5) * 32, lines(machine)
    assert [(found[n]["flops"], found[n]["requested_read_bytes"], found[n]["sector_write_bytes"]) for n in (2, 3, 4)] \
        == [(0, 4 * threads, 0), (threads, 0, 0), (0, 0, 4 * threads)]
    assert {(row["short_name"], row["file"], row["launches"]) for row in found.values()} == {("k", str(source), 4)}
    assert [found[n]["thread_instructions"] // threads for n in range(5)] == [1, 7, 1, 1, 1]
    assert found[2]["source"] == "\tfloat v = data[i];"
    assert machine.report.column("SELECT text FROM files") == [SOURCE]


def test_the_text_and_csv_keep_the_source_harmless(machine, source):
    machine.count(f"{KERNEL} launch kernel add plain launch sync", "--source")
    text = view(machine, "--by", "line")
    assert text[text.index("  Line"):].splitlines() == [
        "  Line      FLOPs  Requested    Sectors  Source",
        "     2                 128 B      128 B  float v = data[i];",
        "     3         32                        v += 1; // \\x1b[2J",
        "     4                 128 B      128 B  =data[i] = v;",
        "",
        "No lines for 1 kernel: built without -lineinfo."]
    rows = {row["line"]: row for row in csv.DictReader(io.StringIO(view(machine, "--by", "line", "--format", "csv")))}
    assert (rows["3"]["flops"], rows["3"]["source"]) == ("32", "    v += 1; // \\x1b[2J")


def test_equal_launches_share_a_table_and_different_ones_have_a_limit(machine, source):
    def tables():
        return machine.report.column("SELECT count(DISTINCT launch_counts_id) FROM lines"
                                     " JOIN counts ON counts.id = counts_id WHERE fadd > 0")[0]
    machine.count(f"fork {{ {KERNEL} launch sync }} {KERNEL} repeat 50 {{ launch }} sync")
    assert (tables(), lines(machine)[3]["flops"]) == (1, 51 * 32)
    machine.count(KERNEL + "".join(f" grid {n} launch" for n in range(1, 41)) + " sync")
    assert (tables(), lines(machine)[3]["flops"]) == (32, 32 * sum(range(1, 33)))
    assert "summed over 32 of its 40 launches" in view(machine, "--by", "line")


def test_a_kernel_without_line_info_stores_nothing(machine, source):
    machine.count("kernel add k launch sync")
    assert machine.report.column("SELECT count(*) FROM lines UNION ALL SELECT count(*) FROM files") == [0, 0]


def test_a_kernel_without_counts_is_not_blamed_on_its_build(machine):
    machine.trace(f"{KERNEL} launch sync")
    assert view(machine, "--by", "line").endswith("No lines for 1 kernel: only `cuprobe roofline` counts them.\n")


def test_no_source_keeps_the_figures_and_not_the_text(machine, source):
    machine.count(f"{KERNEL} launch sync", "--no-source")
    assert (lines(machine)[3]["flops"], lines(machine)[3]["source"]) == (32, None)
    assert b"data[i]" not in machine.report.path.read_bytes()


@pytest.mark.parametrize("answer", ["yes", "no"])
def test_ncu_keeps_the_text_unless_told_not_to(machine, source, answer):
    machine.cuprobe("ncu", "--metrics", "cuprobe__flops.sum", "--import-source", answer, "-o", "r",
                    *machine.script(f"{KERNEL} launch sync"))
    assert (b"data[i]" in (machine.folder / "r.ncu-rep").read_bytes()) == (answer == "yes")


@pytest.mark.parametrize("make", [lambda path: None, os.mkfifo, os.mkdir, lambda path: path.write_bytes(b"a\0b"),
                                  lambda path: path.write_text("x" * (2 ** 20 + 1))],
                         ids=["missing", "fifo", "folder", "binary", "large"])
def test_only_small_text_files_are_kept(machine, make):
    make(machine.folder / "kernel.cu")
    machine.count(f"{KERNEL} launch sync", "--source")
    assert machine.report.column("SELECT text FROM files") == [None] and lines(machine)[3]["flops"] == 32


def made_with_line(path, **line):
    report = Report(path)
    report.launch("k", counts={"fadd": 5})
    report.add("files", path="a.cu", text="only line")
    report.add_line(counts={"fadd": 5}, **{"line": 1} | line)
    return report


@pytest.mark.parametrize("line, shown", [(0, "     -          5  (code without a line)"), (9, "     9          5")])
def test_work_without_a_line_or_beyond_the_text_is_still_shown(tmp_path, line, shown):
    assert made_with_line(tmp_path / "r", line=line).text("--by", "line").splitlines()[-1] == shown


def test_a_line_that_refers_to_nothing_is_damage(tmp_path):
    assert "file_id refers to nothing" in refusal(made_with_line(tmp_path / "r", file_id=8).path, "--by", "line", "-o",
                                                  tmp_path / "out")


def test_by_default_a_report_and_what_is_made_of_it_hold_no_source(machine, source):
    machine.count(f"{KERNEL} launch sync")
    assert machine.report.rows("SELECT path, text, bytes, length(hash) AS digits FROM files") == [
        {"path": str(source), "text": None, "bytes": len(SOURCE), "digits": 16}]
    shutil.copy(machine.report.path, machine.folder / "copy")
    machine.cuprobe("merge", "-o", "merged", "copy", machine.report.path)
    machine.cuprobe("diff", "-o", "diff.html", "copy", machine.report.path)
    for form in ("text", "csv", "json"):
        view(machine, "--by", "line", "--format", form, "-o", form)
    for form in ("html", "svg", "perfetto", "nsys-sqlite"):
        view(machine, "--format", form, "-o", form)
    machine.install_script("bin/browser", "#!/bin/sh")
    machine.env["BROWSER"] = "browser"
    view(machine, "--open", "-o", "opened.html")
    holders = [path.name for path in machine.folder.iterdir() if b"v += 1" in path.read_bytes()]
    assert holders == ["kernel.cu"] and len(os.listdir(machine.folder)) == 13
    assert "v += 1" not in view(machine, "--format", "json") + view(machine, "--format", "html")


def test_what_is_only_shown_or_is_asked_for_reads_the_file(machine, source):
    machine.count(f"{KERNEL} launch sync")
    for options in ("--by line", "--by line --format csv", "--source --format json", "--source --format html"):
        assert "v += 1" in view(machine, *options.split())
    machine.install_script("bin/browser", "#!/bin/sh")
    machine.env["BROWSER"] = "browser"
    view(machine, "--open")
    page, = (machine.root / "home").rglob("*.html")
    assert "v += 1" in page.read_text()


def test_only_a_file_with_the_same_content_is_shown(machine, source):
    machine.count(f"{KERNEL} launch sync")
    source.write_bytes(SOURCE.replace("v += 1", "v -= 1").encode())
    text = " ".join(view(machine, "--by", "line").split())
    assert "= 1" not in text and "changed since the run" in text
    source.unlink()
    machine.folder = machine.root / "elsewhere"
    machine.folder.mkdir()
    (machine.folder / "kernel.cu").write_bytes(SOURCE.encode())
    assert "v += 1" in view(machine, "--by", "line")


@pytest.mark.parametrize("flag, is_shown", [("--source", True), ("--no-source", False)])
def test_the_runs_choice_stands_whatever_is_on_disk(machine, source, flag, is_shown):
    machine.count(f"{KERNEL} launch sync", flag)
    if is_shown:
        source.unlink()
    for options in ("--by line", "--source --format json", "--source --format html"):
        assert ("v += 1" in view(machine, *options.split())) == is_shown


def test_a_report_cannot_name_other_files_into_view(tmp_path):
    (tmp_path / "secret").write_text("password")
    os.mkfifo(tmp_path / "pipe")
    report = made_with_line(tmp_path / "r")
    for path in (tmp_path / "secret", tmp_path / "pipe", tmp_path):
        for size in (None, 0, 8, os.stat(path).st_size):
            for guess in (None, "", "0" * 16):
                report.add_line(1, {"fadd": 1}, file_id=report.add("files", path=str(path), bytes=size, hash=guess))
    assert "password" not in report.text("--by", "line") + report.text("--source", "--format", "json")
