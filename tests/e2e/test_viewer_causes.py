"""What the HTML report says of causes: limiters, waits, stacks, idle time, memory and power, in a diff too."""
import subprocess

import made_launch
import pytest
from made_clinic import H200_ROOFS, clinic
from made_program import US, Program
from made_report import CUPROBE, Report

UP, RIGHT, DOWN, ENTER, TAB = "\ue013", "\ue014", "\ue015", "\ue007", "\ue004"
LOADER = "/site-packages/torch/utils/data/dataloader.py"
HOSTILE = "</script><img src=x onerror=alert(1)>"
GB = 10**9


def answers(page):
    return [" ".join(text.split()) for text in page.each(".answers dd")]


def follow(page, selector, position=0):
    page.browser.find_elements("css selector", selector)[position].click()
    page.settle()


def test_the_first_screen_leads_to_the_limiter_and_the_advice(page, tmp_path):
    report = clinic(tmp_path / "r")
    figures = report.json()
    first = figures["advice"][0]
    page.open(report.path)
    where, why, change = answers(page)
    assert figures["kernels"][0]["short_name"] in where and change.startswith(first["title"])
    assert page.boxes(".answers")[0]["bottom"] < 400
    limiter = page.each(".answers dd:nth-of-type(2) a")[0]
    limited = [row for row in figures["kernels"] if row["limiter_title"] == limiter]
    assert f"{limiter} in {100 * sum(row['time_share'] for row in limited):.0f}% of the kernel time" in why
    follow(page, ".answers dd:nth-of-type(2) a")
    assert page.each("td a", "element.title") == [row["name"] for row in limited]
    seen = page.tour(len(figures["kernels"]))
    for position, row in enumerate(figures["kernels"]):
        assert f"Limiter: {row['limiter_title']} {row['limiter_evidence'][:20]}" in seen[f"kernel/{position}"]
    assert "Instruction mix" in seen["kernel/0"]
    assert all(row["stake_ns"] <= figures["kernels"][row["kernel"]]["best_saving_ns"] for row in figures["advice"])


@pytest.fixture
def specialised(tmp_path):
    """A launch of 1 ms, with TMA, a producer and two lines."""
    report = Report(tmp_path / "r", roofs=H200_ROOFS | {"dram": 4e12})
    report.launch("k", 1000 * US, {
        "fadd": 6 * GB, "requested_read_bytes": 5 * GB, "sector_read_bytes": 5 * GB, "tma_read_bytes": GB,
        "unique_read_bytes": GB, "l1_hit_bytes": 2 * GB, "l2_read_bytes": 3 * GB, "l2_hit_bytes": GB,
        "dram_read_bytes": 2 * GB, "shared_read_bytes": 1000, "shared_wavefronts": 80, "shared_wavefronts_ideal": 10,
        "wait_memory_cycles": 300, "wait_barrier_cycles": 700, "producer_wait_memory_cycles": 200})
    return report


def test_a_kernel_s_page_draws_its_memory_and_each_role_s_waits(page, specialised):
    page.open(specialised.path, "kernel/0")
    assert page.text(".hierarchy") == (
        "Threads 5.00 GB asked for read 4.00 GB written 0 B L1 12% busy 50% of reads hit "
        "read 1.00 kB written 0 B Shared memory 8.00× the least passes read 2.00 GB written 0 B "
        "by TMA read 1.00 GB written 0 B L2 32% busy 33% of reads hit read 2.00 GB written 0 B "
        "DRAM 50% busy 1.00 GB unique")
    assert "DRAM 50% the busiest" in page.text()
    assert "Consumers Global memory 13% Shared memory 0% Barriers 88%" in page.text()
    assert "Producer Global memory 100%" in page.text()
    page.resize(390)
    page.load("kernel/0")
    page.check_view()


def test_the_roofline_has_axes_for_l2_and_dram(page, specialised):
    page.open(specialised.path, "roofline")
    for words, intensity in (("L2 bytes", "2.00"), ("DRAM bytes", "3.00")):
        page.click(words)
        page.each(".kernel-list a", "(element.blur(), element.focus())")
        assert f"Intensity {intensity} FLOP/B" in page.text(".tooltip") and f"modelled {words[:-1]}" in page.text()


def test_the_source_is_shaded_by_time(page, specialised):
    specialised.add("files", path="a.cu", text="load();\n__syncthreads();\n")
    specialised.add_line(1, {"wait_memory_cycles": 300}, offset=0)
    specialised.add_line(2, {"wait_barrier_cycles": 700}, offset=16)
    page.open(specialised.path, "kernel/0/line/1")
    assert [row[:4] for row in page.rows(".source")[1:3]] == [
        ["30%", "1", "load();", "global memory"], ["70%", "2", "__syncthreads();", "barriers"]]
    assert page.each(".source tr[style]", "element.style.getPropertyValue('--time')") == ["0.429", "1.000"]
    assert page.text(".picked .code") == "__syncthreads();" and page.boxes(".picked")[0]["bottom"] < 900


def test_without_lines_the_hottest_instructions_stand_in(page, specialised):
    specialised.add_line(None, {"wait_barrier_cycles": 700}, file_id=None, offset=0x1a0, opcode="BAR.SYNC")
    page.open(specialised.path, "kernel/0")
    assert page.rows(".source")[1][1:4] == ["0x01a0", "BAR.SYNC", "barriers"]


def training(path, loading=4000, copying=1000, shift=0):
    """Five steps, which each wait for their data. Their times are microseconds."""
    program = Program(path)
    program.kernel(0, 5, 1000, 1)
    start = 1000
    for step in range(5):
        now = start + loading + 100 * step
        program.sample(start + 200, now - 100, 10 + shift, LOADER, 5)
        program.kernel(now, now, now + 2000, 11 + shift, "/torch/linear.py", ("aten::mm", "[]"), name="product")
        program.kernel(now + 10, now + 2000, now + 2000 + copying, 12 + shift, ("aten::add", "[]"), name=HOSTILE)
        program.call("cudaStreamSynchronize", now + 20, start := now + 2100 + copying, 13 + shift)
    for kind, size, line, lasts in (("segment", 8 * GB, 1, None), ("tensor", GB, 11, None),
                                    ("tensor", copying * 5 * 10**6, 12, 900 * US)):
        program.add("allocations", process_id=1, device_id=1, start_ns=line * 1000 * US, time_ns=lasts, kind=kind,
                    bytes=size, stack_id=program.stack(line))
    for step in range(201):
        program.add("power_samples", device_id=1, start_ns=step * 5000 * US, energy_mj=1500 * step, power_mw=300_000,
                    limit_mw=700_000, sm_clock_khz=1_500_000, throttles="heat" if step > 5 else "")
    return program


@pytest.fixture
def program(tmp_path):
    return training(tmp_path / "r")


def test_the_first_screen_leads_to_the_longest_gap_and_its_line(page, program):
    page.open(program.path)
    where, why, change = answers(page)
    assert where.startswith("The GPU worked for 16.0 ms and stood idle for 21.4 ms; product took most")
    assert why == "Data loader at app.py:10 left the GPU idle longest, for 21.0 ms."
    assert change.startswith("Waiting for the data loader (app.py:10): about 17.0 ms at stake.")
    follow(page, ".answers dd:nth-of-type(2) a")
    assert page.text(".event").startswith("Data loader at app.py:10 Time 4.40 ms")
    page.back()
    follow(page, ".answers dd:nth-of-type(3) a", 1)
    assert [row[0].split()[0] for row in page.rows()] == ["app.py:10"]


def test_a_cause_that_happens_once_does_not_hide_one_that_recurs(page, program):
    program.sample(40_000, 900_000, 3, "/triton/compiler/compiler.py")
    program.kernel(900_000, 900_000, 900_100, 3, name="new")
    page.open(program.path)
    assert answers(page)[1].endswith("new work; Data loader at app.py:10 recurs most, for 17.0 ms of its 21.0 ms.")


def test_the_gaps_are_listed_by_length_without_cuprobe_s_pauses(page, program):
    program.add("pauses", process_id=1, start_ns=40_000 * US, time_ns=10**9)
    program.kernel(1_040_000, 1_040_000, 1_040_100, 1)
    page.open(program.path, "timeline")
    assert [row[:2] for row in page.rows(".gaps")[:2]] == [
        ["Data loader at app.py:10", "4.50 ms"], ["Data loader at app.py:10", "4.40 ms"]]
    follow(page, ".gaps button", 1)
    page.press("g")
    page.load(page.address)
    assert page.text(".event").startswith("4.30 ms measured") and "Time 4.20 ms" in page.text(".event")
    assert page.text(".in-view h2") == "0 launches in the 4.30 ms measured"


def frames(page):
    whole = page.boxes(".flame")[0]["width"]
    return {name: round(100 * box["width"] / whole)
            for name, box in zip(page.each(".flame > *", "element.ariaLabel.split(', ')[0]"), page.boxes(".flame > *"))}


def test_the_flame_graph_is_as_wide_as_the_gpu_time_and_leads_to_kernels(page, program):
    page.open(program.path, "stacks")
    assert frames(page) == {"All GPU time": 100, "step (app.py:11)": 63, "aten::mm": 63, "product": 63,
                            "step (app.py:12)": 31, "aten::add": 31, HOSTILE: 31, "step (app.py:1)": 6, "k": 6}
    page.click("All frames")
    page.click("step (app.py:11)")
    page.load(page.address)
    assert frames(page) == dict.fromkeys(
        ["All GPU time", "step (app.py:11)", "(unknown) (linear.py:1)", "aten::mm", "product"], 100)
    page.press("0", "/", "aten")
    assert "Matches take 15.0 ms, or 94%" in page.text(".toolbar")
    page.load("stacks")
    page.each(".flame [tabindex='0']", "element.focus()")
    page.press(DOWN, RIGHT, DOWN, UP, ENTER, DOWN, DOWN, ENTER)
    assert page.text("h1") == HOSTILE and not page.each("img")


def test_memory_and_power(page, program):
    program.add("shortages", process_id=1, device_id=1, start_ns=12_500 * US, kind="tensor", bytes=99 * GB,
                free_bytes=GB, stack_id=program.stack(14))
    program.db.execute("UPDATE runs SET exit_code = 1")
    page.resize(390)
    page.open(program.path)
    seen = page.tour()
    assert "Peak memory 6.00 GB" in seen["overview"] and "Energy 300 J in 1.00 s Mean 300 W" in seen["overview"]
    assert "no room for 99.0 GB more" in seen["overview"] and "by heat" in seen["overview"]
    assert "99.0 GB was asked for At /app.py:14 Free 1.00 GB In use 6.00 GB" in seen["memory"]
    page.resize(1400)
    page.load("memory")
    assert [(row[0].split()[0], row[1]) for row in page.rows()[-2:]] == [
        ("app.py:12", "5.00 GB"), ("app.py:11", "1.00 GB")]
    page.click("The peak in the timeline")
    (lanes,) = page.boxes(".lanes canvas")
    page.hover(lanes["left"] + 168 + (lanes["width"] - 168) * 0.55, lanes["top"] + 168)
    assert page.text(".tooltip").startswith("Tensors 6.00 GB Reserved 8.00 GB")


def compare(page, before, after):
    assert subprocess.run([CUPROBE, "diff", before.path, after.path, "-fo", page.path]).returncode in (0, 1)
    page.load()


def test_a_diff_shows_idle_causes_stacks_memory_and_power(page, program, tmp_path):
    compare(page, program, training(tmp_path / "after", loading=1000, copying=500, shift=1))
    assert answers(page) == [f"{HOSTILE} changed most, by −2.50 ms.", "Host work changed most, by −15.0 ms."]
    assert page.rows(".folding")[0][:4] == ["Host work", "21.0 ms", "6.00 ms", "−15.0 ms"]
    page.click("Stacks")
    colours = dict(page.each(".flame > *", "[element.innerText, element.style.getPropertyValue('--ground')]"))
    assert (colours["product"], colours[HOSTILE]) == ("var(--pause)", "var(--dram)")
    page.resize(390)
    page.load()
    seen = page.tour(0)
    assert "At most 6.00 GB" in seen["memory"] and "At most 3.50 GB" in seen["memory"]
    assert "After: power and clock" in seen["memory"]


def test_a_diff_says_which_limiter_changed(page, tmp_path):
    sides = [Report(tmp_path / name) for name in "ab"]
    for report, time_ns, counts in zip(sides, (900 * US, 100 * US), ({"fadd": 8 * GB}, {"dadd": 9 * 10**7})):
        for _ in range(10):
            report.launch("k", time_ns, counts)
    compare(page, *sides)
    assert "The limiter was fp32 pipe, and is now fp64 pipe." in answers(page)[0]
    assert "fp32 pipe → fp64 pipe" in page.rows()[0]


def test_a_diff_says_what_warps_wait_for(page, tmp_path):
    sides = [made_launch.make(tmp_path / name) for name in "ab"]
    for report, shares in zip(sides, ({"memory": 0.8}, {"memory": 0.1, "barrier": 0.6})):
        made_launch.launch(report, counts=made_launch.waits(**shares))
    compare(page, *sides)
    assert "global memory 80% → barriers 60%" in [" ".join(cell.split()) for cell in page.rows()[0]]
