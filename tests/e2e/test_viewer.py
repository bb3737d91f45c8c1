"""The HTML report as a whole, and its views of tables and figures."""
import json
import re
import subprocess

import pytest
from made_report import CUPROBE, ROOT, TMA, Report, refusal, run

GPT2 = ROOT / "tests/e2e/reports/gpt2-h200.cuprobe"
HOSTILE = ["</script><script>document.title='run'</script>", "<!--<script>",
           "<img src=x onerror=\"document.title='run'\">", "=cmd()|' /C calc'!A0", "\"]}\\u0022 &amp; ${1}",
           "__proto__"]


@pytest.fixture
def report(tmp_path):
    return Report(tmp_path / "r.cuprobe")


def test_every_view_of_gpt2(page):
    figures = json.loads(run(GPT2, "--format", "json").stdout)
    kernels = figures["kernels"]
    page.open(GPT2)
    seen = page.tour(len(kernels))
    assert {"overview", "roofline", "timeline", "kernels", "ranges", "advice"} < set(seen)
    assert f"{figures['run']['launches']:,} launches of {len(kernels)} kernels" in seen["overview"]
    assert f"{figures['run']['launches']:,} launches ·" in seen["timeline"]
    assert all(advice["remedy"] in seen["advice"] for advice in figures["advice"])
    assert all(seen[f"kernel/{position}"].startswith(row["short_name"]) for position, row in enumerate(kernels))
    assert "≥ 2%" in seen["ranges"] and "Counting slowed every range" in seen["ranges"]
    page.click("Overview")
    assert page.each(".lead .folding td a", "element.title") == [
        row["name"][:600] for row in kernels[:10]]
    assert "nvjet_sm90_tst_192x128..coopB_NNT" in [row[0] for row in page.rows(".lead")]
    assert page.evaluate("performance.getEntriesByType('resource').length") == 0


@pytest.mark.parametrize("width", [390, 1400])
def test_the_example_has_every_view(page, width):
    page.resize(width)
    page.open(ROOT / "examples/gpt2.cuprobe")
    seen = page.tour(4)
    assert {"roofline", "timeline", "ranges", "operators", "stacks", "memory"} < set(seen)
    assert all(words in seen["overview"] for words in ("The limiter is", "Why the GPU was idle", "Power and clock"))
    assert all(words in seen["kernel/0"] for words in ("Limiter:", "What warps wait for", "Memory hierarchy"))


def background(page):
    return [int(part) for part in re.findall(r"\d+", page.evaluate("getComputedStyle(document.body).backgroundColor"))]


def test_narrow_and_dark(page):
    page.resize(380)
    page.browser.prefer("dark")
    page.open(GPT2)
    page.tour(3)
    dark = background(page)
    page.press("t")
    assert max(dark) < 50 < 200 < min(background(page))


def test_numbers_read_as_in_the_terminal(page, report):
    for position, size in enumerate([1, 999, 1000, 9994, 9996, 99949, 999499, 999500, 123456789012]):
        report.launch(f"k{position}", size, {"fadd": 4999 * size, "unique_read_bytes": 7 * size})
    page.open(report.path, "kernels")
    lines = {line.split()[0]: " ".join(line.split()) for line in report.text().splitlines() if line.startswith("k")}
    assert len(page.rows()) == len(lines) == 9
    for name, _, time, _, _, flops, unique_bytes, intensity, rate, _, share, _ in page.rows():
        assert all(f" {cell.replace('µ', 'u')} " in lines[name] + " "
                   for cell in (time, flops, unique_bytes, intensity, rate, share)), lines[name]


def test_keys_search_sort_and_turn_pages(page, report):
    for name, time_ns in (("copy_b", 300), ("add", 200), ("copy_a", 100)):
        report.launch(name, time_ns)
    page.open(report.path)
    page.press("4", "/", "copy")
    assert (page.address, [row[0] for row in page.rows()]) == ("kernels?find=copy", ["copy_b", "copy_a"])
    page.click("Kernel")
    assert [row[0] for row in page.rows()] == ["copy_a", "copy_b"]
    page.click("copy_a")
    page.press("[", "?")
    assert (page.text("h1"), page.each("dialog", "element.open")) == ("add", [True])


def test_a_kernel_page_shows_its_figures_and_how_they_were_got(page, report):
    report.db.execute("UPDATE devices SET sm_count = 100")
    shape = report.add("shapes", grid_x=50, grid_y=6, grid_z=1, block_x=256, block_y=1, block_z=1, registers=128,
                       static_shared_bytes=0, dynamic_shared_bytes=0)
    counts = {"fadd": 3_000_000, "dadd": 100_000, "requested_read_bytes": 100_000, "sector_read_bytes": 800_000,
              "unique_read_bytes": 700_000}
    for _ in range(4):
        report.launch("k", 1000, counts, shape_id=shape)
    report.launch("k", None, reason="it waits for other ranks", shape_id=shape)
    report.db.executescript("""UPDATE launches SET counts_id = 1, counts_source = 'inherited' WHERE id IN (2, 3);
        UPDATE launches SET counts_id = 1, counts_source = 'varying', time_source = 'borrowed' WHERE id = 4;
        UPDATE launches SET time_source = 'after_replay' WHERE id = 1""")
    page.open(report.path, "kernel/0")
    text = page.text()
    for phrase in ("Compute ≈ 40% of 7.75 TFLOP/s, mostly fp32", "DRAM ≈ 70% of 1.00 TB/s",
                   "fp64 ≈ 3% fp32 ≈ 97%",
                   "Read coalescing ≈ 13%", "Registers 2 the limit",
                   "Theoretical 25% Waves 1.50", "50 × 6 256 4 4.00 µs",
                   "2 undisturbed", "1 after a replay", "1 borrowed", "1 not timed", "2 inherited", "1 counted",
                   "1 varying", "FLOPs ≈ ≥ 12.4 M", "fadd ≈ ≥ 12.0 M", "1 not counted it waits for other ranks"):
        assert phrase in text


def test_source_lines_stand_beside_their_figures(page, report):
    report.launch("k", counts={"fadd": 2000, "requested_read_bytes": 400, "sector_read_bytes": 3200})
    report.add("files", path="a.cu", text="".join(f"a<{number}> && </td>\r\n" for number in range(1, 30)))
    report.add_line(10, {"fadd": 2000, "requested_read_bytes": 400, "sector_read_bytes": 3200})
    page.open(report.path, "kernel/0")
    rows = page.rows(".source")
    assert [row[0] for row in rows[1:]] == [str(number) for number in range(7, 14)]
    assert (rows[0], rows[4]) == (["a.cu"], ["10", "a<10> && </td>", "2.00 k", "3.20 kB", "13%"])


def test_ranges_and_operators_open_to_their_kernels(page, report):
    report.range("step", 0, 2000)
    report.range("forward", 0, 1000)
    report.range("aten::mm", 0, 50, domain="PyTorch operator")
    report.launch("gemm", 500, {"tensor_bf16": 50_000_000}, call_ns=10, start_ns=20, thread=77)
    report.launch("stray", 100, call_ns=3000, start_ns=3000, thread=77)
    page.open(report.path, "ranges")
    assert [(row[0], row[2], row[9]) for row in page.rows()] == [
        ("step", "2.00 µs", "25%"), ("forward", "1.00 µs", "50%")]
    assert "2 ranges; 1 launch (100 ns) in none" in page.text()
    page.click("Operators")
    page.click("aten::mm")
    page.click("gemm")
    assert page.address == "kernel/0"


def test_a_range_on_two_gpus_leads_to_each_one_s_kernel(page, report):
    report.range("step", 0, 2000)
    report.launch("k", 500, {"fadd": 8}, call_ns=10, thread=77)
    report.launch("k", 900, {"fadd": 8}, call_ns=20, thread=77, device_id=report.add_device("Other GPU", {}))
    report.launch("k", 100, call_ns=30, thread=77)
    page.open(report.path, "ranges")
    page.click("step")
    assert [(row[0], row[7]) for row in page.rows()[1:]] == [("k GPU 1", "8"), ("k GPU 0", "≥ 8")]


def test_ranges_mark_estimates_and_round_lower_bounds_down(page, report):
    report.range("step", 0, 1000)
    counts = {"fadd": 5_999_000, "unique_read_bytes": 299_900}
    report.launch("k", 500, counts, call_ns=10, start_ns=20, thread=77, counts_source="varying")
    report.launch("k", 100, call_ns=30, start_ns=600, thread=77)
    page.open(report.path, "ranges?open=0")
    assert [row[7:11] for row in page.rows()] == [["≈ ≥ 5.99 M", "≈ ≥ 299 kB", "≈ ≥ 59%", "≈ ≥ 29%"],
                                                  ["≈ ≥ 5.99 M", "≈ ≥ 299 kB", "", ""]]


def test_a_kernel_is_not_judged_by_the_little_that_was_counted(page, report):
    report.launch("fill", 2000, {"unique_write_bytes": 32, "sector_write_bytes": 32})
    report.launch("fill", 1_000_000, reason="no room")
    report.launch("unmapped", 500_000, {"unique_write_bytes": None, "sector_write_bytes": 495_000_000,
                                        "gaps": "no_room"})
    assert {row[field] for row in report.json()["kernels"] for field in ("bound", "limiter", "saving_ns")} == {None}
    page.open(report.path)
    seen = page.tour(2)
    assert not re.search(r"at best|<1%|\b10%", seen["overview"] + seen["kernels"]) and "≥ 9%" in seen["kernels"]


def test_hostile_names_stay_text(page, report):
    report.db.execute("UPDATE runs SET command = ?", [HOSTILE[0]])
    report.db.execute("UPDATE devices SET name = ?", [HOSTILE[2]])
    for position, name in enumerate([*HOSTILE, "a\u202eb\x1b\n".encode() + b"\xff"]):
        start = 2000 * position
        report.launch(name, 1000 - position, {"fadd": 9, "unique_read_bytes": 9},
                      start_ns=start, call_ns=start, thread=77)
        report.range(name, start, start + 1000, domain=name)
        report.add("calls", process_id=1, name_id=report.add("texts", text=name), start_ns=start, time_ns=900)
        report.add("transfers", kind=name, start_ns=start + 1000, time_ns=900)
        report.add("warnings", text=name)
    page.open(report.path)
    seen = page.tour(len(HOSTILE))
    assert all(name in seen["overview"] and name in seen["ranges"] for name in HOSTILE)
    assert "a\\u202eb\\u001b\\u000a\ufffd" in seen["ranges"]
    assert page.each("main code", "element.textContent")[1] == HOSTILE[-1]
    assert page.browser.title == f"cuprobe: {HOSTILE[0]}"
    assert page.evaluate("[document.scripts.length, document.images.length]") == [3, 0]


def without_launches(report):
    return "overview", "0 launches of 0 kernels"


def traced(report):
    report.db.execute("UPDATE runs SET mode = 'trace', command = NULL, exit_code = NULL, signal = 9")
    report.launch("k", start_ns=5)
    return "overview", "ended by signal 9"


def without_roofs(report):
    report.db.execute("DELETE FROM roofs")
    report.launch("k", counts={"fadd": 5, "unique_read_bytes": 32}, start_ns=0)
    return "overview", "No roofs were measured"


def with_little_known(report):
    report.add_device(None, {})
    report.launch("untimed", None, {"fadd": 5}, device_id=None, process_id=None)
    report.launch("instant", 0, {}, start_ns=0)
    report.launch("instant", 0, {}, start_ns=0)
    report.launch("tma", 100, TMA | {"tensor_bf16": 1000}, device_id=2)
    return "timeline", "4 launches · 0 copies and memsets · 0 calls · 0 ranges · 2 have no start to draw"


@pytest.mark.parametrize("fill", [without_launches, traced, without_roofs, with_little_known])
def test_sparse_reports_say_what_they_lack(page, report, fill):
    view, phrase = fill(report)
    page.open(report.path)
    assert phrase in page.tour(4)[view]


def test_a_page_that_was_cut_short_shows_no_figures(page):
    page.open(GPT2)
    page.path.write_bytes(page.path.read_bytes()[:-200])
    page.load()
    assert "cut short" in page.text("body") and not page.each("main")


def test_a_diff_names_what_regressed(page, tmp_path):
    sides = [Report(tmp_path / name) for name in ("<b>a", "b")]
    for report, factor, own in zip(sides, (1, 2), ("old", HOSTILE[0])):
        for _ in range(10):
            report.launch("slowed", 100_000 * factor, {"fadd": 1000 * factor})
            report.launch("steady", 50_000, {"fadd": 1}, code_hash="1")
        report.launch(own, 1000 * factor, code_hash=str(1 + factor))
    check = subprocess.run([CUPROBE, "diff", sides[0].path, sides[1].path, "--threshold", "5", "-o", page.path])
    page.load()
    page.check_view()
    assert (check.returncode, page.text("h1")) == (1, "Slower beyond 5% and the noise") and "<b>a" in page.text()
    assert [row for row in page.rows()[0] if row] == [
        "slowed", "10", "1.00 ms", "2.00 ms", "+100.0%", "1%", "10.0 k → 20.0 k", "0 B", "regressed"]
    page.click("Changed")
    assert [row[-1] for row in page.rows()] == ["regressed", "added", "removed"]


def test_html_goes_with_no_grouping():
    assert "html holds every view" in refusal(GPT2, "--format", "html", "--by", "launch", status=2)
