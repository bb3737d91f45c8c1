"""The HTML report's roofline and timeline."""
import itertools
import random

import pytest
from made_report import TMA, Report

LEFT, UP, RIGHT, DOWN, ENTER, ESCAPE = "\ue012", "\ue013", "\ue014", "\ue015", "\ue007", "\ue00c"


@pytest.fixture
def report(tmp_path):
    return Report(tmp_path / "r.cuprobe")


def middle(box):
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def spot(page, kernel):
    return middle(page.boxes(f".plot [data-kernel='{kernel}']")[0])


def overlap(a, b):
    return a["left"] < b["right"] and b["left"] < a["right"] and a["top"] < b["bottom"] and b["top"] < a["bottom"]


def moved(unique, sector):
    return {"unique_read_bytes": unique, "sector_read_bytes": sector, "requested_read_bytes": sector}


def test_points_lie_at_their_figures_for_each_kind_of_bytes(page, report):
    report.launch("one", 4000, {"fadd": 400_000} | moved(400_000, 400_000))
    report.launch("ten", 2000, {"fadd": 2_000_000} | moved(200_000, 2_000_000))
    report.launch("hundred", 1000, {"fadd": 10_000_000} | moved(100_000, 100_000))
    page.open(report.path, "roofline")
    (x0, y0), (x1, y1), (x2, y2) = (spot(page, kernel) for kernel in range(3))
    assert x0 < x1 == pytest.approx((x0 + x2) / 2, abs=1) and y0 > y1 == pytest.approx((y0 + y2) / 2, abs=1)
    ticks = dict(zip(page.each(".tick.middle", "element.textContent"), page.boxes(".tick.middle")))
    assert middle(ticks["10"])[0] == pytest.approx(x1, abs=1)
    assert any(middle(roof)[1] == pytest.approx(y2, abs=1) for roof in page.boxes(".roof"))
    page.click("Sector bytes")
    assert spot(page, 1)[0] == pytest.approx(spot(page, 0)[0], abs=1)


def test_a_kernel_is_held_against_its_own_mix_and_leads_to_its_page(page, report):
    report.launch("tma", 2000, TMA | {"tensor_bf16": 10**8})
    report.launch("mixed", 1000, {"fadd": 3_000_000, "dadd": 300_000} | moved(1000, 1000))
    report.launch("copy", 900, moved(800_000, 800_000))
    report.launch("refused", 800, reason="no room")
    page.open(report.path, "roofline")
    assert len(page.each(".plot .mark")) == 3 and "1 kernel lacks the figures" in page.text()
    page.hover(*spot(page, 1))
    assert "Roof of its mix 5.50 TFLOP/s" in page.text(".tooltip") and "Share of roof 60%" in page.text(".tooltip")
    page.drag(*spot(page, 1))
    assert (page.address, page.text("h1")) == ("kernel/1", "mixed")


def test_labels_stay_apart_with_200_kernels(page, report):
    chance = random.Random(5)
    for position in range(200):
        time_ns, intensity = int(10 ** chance.uniform(3, 6)), 10 ** chance.gauss(0.3, 0.6)
        unique = int(time_ns * 1000 * chance.uniform(0.2, 0.9) * min(1, 10 / intensity))
        report.launch(f"fused_elementwise_kernel_{position:03}", time_ns,
                      {"fadd": int(unique * intensity)} | moved(unique, unique))
    page.open(report.path, "roofline")
    for keys in ([], ["+", "+", LEFT], ["0"]):
        page.press(*keys)
        # Firefox counts the halo in.
        labels = [box | {"top": box["top"] + 2.1, "bottom": box["bottom"] - 2.1, "left": box["left"] + 2,
                         "right": box["right"] - 2} for box in page.boxes(".plot .label")]
        assert len(labels) >= 8 and not any(overlap(*pair) for pair in itertools.combinations(labels, 2))
        assert not any(overlap(label, {"left": x, "right": x, "top": y, "bottom": y})
                       for x, y in map(middle, page.boxes(".plot .mark")) for label in labels)
        assert (len(page.each(".plot .mark")) < 195) == ("+" in keys)
    page.press("/", "kernel_137")
    assert page.each(".plot .label", "element.textContent") == page.each(".kernel-list span") == [
        "fused_elementwise_kernel_137"]


def test_a_search_guides_the_view_the_zoom_and_the_click(page, report):
    report.launch("big", 10**6, {"fadd": 10**8} | moved(10**8, 10**8))
    report.launch("neighbour", 10**6 - 1, {"fadd": 103 * 10**6} | moved(10**8, 10**8))
    report.launch("far_off", 1000, {"fadd": 10} | moved(10**5, 10**5))
    page.open(report.path, "roofline")
    assert not page.each(".plot [data-kernel='2']")
    page.press("/", "far", ESCAPE, *"+" * 9)
    (plot,) = page.boxes(".plot .frame")
    assert spot(page, 2) == pytest.approx(middle(plot), abs=2)
    page.load("roofline?find=neighbour")
    page.drag(*spot(page, 0))
    assert page.text("h1") == "neighbour"
    page.load("roofline")
    page.press("/", "far", ENTER)
    assert page.text("h1") == "far_off"


def test_every_event_arrives_exactly(page, report):
    chance = random.Random(7)

    def number(unknown=0.1):
        return None if chance.random() < unknown else chance.getrandbits(chance.choice([1, 7, 8, 14, 31, 33, 49]))

    events = []
    for _ in range(15_000):  # so that a lane is packed in several pieces
        kind, start, time_ns, correlation = chance.choice(["launch", "call", "transfer"]), number(), number(), number()
        start = start and chance.choice([start, -start])
        row = {"start_ns": start, "correlation": correlation}
        if kind == "launch":
            report.launch("k", time_ns, stream=number(0.9), **row)
        else:
            report.add(kind + "s", time_ns=time_ns, **row, **{"kind": "peer"} if kind == "transfer" else {})
        events.append([kind, start, time_ns, correlation])
    page.open(report.path, "timeline")
    arrived = page.with_module("timeline/events.js", """module.eventsOf(({ type }) => type !== "idle").map((i) => [
        module.kindOf(i).type, module.allEvents().start[i], module.allEvents().time[i], module.correlations()[i]])""")
    assert sorted(arrived, key=str) == sorted(events, key=str)


@pytest.fixture
def steps(report):
    """Two processes, whose calls have the same correlations. Each launches a kernel, and then a graph of two."""
    for process in (1, report.add("processes", run_id=1, pid=88)):
        own = {"process_id": process, "thread": 77}
        for correlation, name in enumerate(["cudaLaunchKernel", "cudaGraphLaunch"]):
            report.add("calls", name_id=report.add("texts", text=name), start_ns=4000 * correlation, time_ns=1000,
                       correlation=correlation, **own)
        for name, start, correlation in (("first", 2000, 0), ("node_a", 6000, 1), ("node_b", 8000, 1)):
            report.launch(f"{name}{process}", 2000, start_ns=start, correlation=correlation, stream=7, **own)
    report.range("inner", 100, 900)
    report.range("outer", 0, 9000)
    report.add("pauses", process_id=1, start_ns=1000, time_ns=500)
    return report


def test_the_keys_follow_launches_to_their_calls(page, steps):
    page.open(steps.path, "timeline")
    visited = []
    for key in (RIGHT, "l", UP, UP, UP, "l", DOWN, DOWN, DOWN, RIGHT, "l"):
        page.press(key)
        visited.append(page.text(".event h2"))
    assert visited == ["first1", "cudaLaunchKernel", "inner", "outer", "Paused for counting", "Paused for counting",
                       "outer", "inner", "cudaLaunchKernel", "cudaGraphLaunch", "node_a1"]
    page.click("cudaGraphLaunch")
    assert "Launched node_a1 and 1 other Call to start 2.00 µs" in page.text(".event")
    page.press("/", "node_b", ENTER, ENTER)
    assert "2 matches" in page.text(".toolbar") and page.text(".event h2") == "node_b2"
    page.click("node_b2")
    page.click("In the timeline")
    assert page.address.startswith("timeline/event/") and "Start 8 µs" in page.text(".event")


def launches_in_view(page, expected):
    """They are summed once the view has come to rest."""
    page.wait_for(lambda: page.text(".in-view h2").startswith(f"{expected} launch"))
    return page.text(".in-view h2")


def test_the_mouse_picks_zooms_and_pans(page, steps):
    page.open(steps.path, "timeline")
    (lanes,), (whole,) = page.boxes(".lanes canvas"), page.boxes(".map")
    x, y = lanes["right"] - 100, lanes["top"] + 70
    page.hover(x, y)
    page.drag(x, y)
    assert page.text(".tooltip strong") == page.text(".event h2") == "node_b1"
    page.wheel(x, y, -900)
    assert launches_in_view(page, 2).startswith("2 launches")
    page.drag(lanes["left"] + 200, y, by=1000)
    assert launches_in_view(page, 4).startswith("4 launches")
    page.drag(whole["left"] + 1, middle(whole)[1], by=whole["width"] / 10)
    assert launches_in_view(page, 0) == "0 launches in the 1.02 µs shown"


def test_a_drag_measures_from_edge_to_edge(page, report):
    for start in (0, 3210, 9000):
        report.launch("k", 1000, start_ns=start)
    page.open(report.path, "timeline/span/0/10000")
    (lanes,) = page.boxes(".lanes canvas")
    left, scale, y = lanes["left"] + 168, (lanes["width"] - 168) / 10000, lanes["top"] + 70
    page.drag(left + 1000 * scale - 2, y, by=2210 * scale + 4, shift=True)
    assert page.text(".event") == "2.21 µs measured From 1 µs To 3.21 µs Clear"
    page.drag(left + 8000 * scale, lanes["top"] + 9, by=-5000 * scale)
    assert launches_in_view(page, 1).startswith("1 launch") and page.text(".event h2")[:3] in ("5.0", "4.9")
    page.click("Measure")
    page.drag(left + 3210 * scale, y, by=5790 * scale)
    assert page.address == "timeline/span/0/10000?measure=3210,9000&drag=measure"


def test_pauses_are_hatched_and_a_range_has_the_time_that_its_table_gives(page, report):
    for start in (0, 699_999_000):
        report.launch("k", 1000, start_ns=start, call_ns=start, thread=77)
    report.range("backward", 0, 700_000_000)
    report.add("pauses", process_id=1, start_ns=50_000_000, time_ns=644_500_000)
    page.open(report.path, "ranges")
    assert page.rows()[0][:3] == ["backward", "1", "55.5 ms"] and "without cuprobe's pauses" in page.text()
    page.load("timeline")
    page.press("/", "backward", ENTER)
    assert "Time 55.5 ms With cuprobe's pauses 700 ms" in page.text(".event")
    (rgba,) = page.each(".lanes canvas", "[...element.getContext('2d').getImageData(0, 70, 700, 1).data]")
    idle, paused = (sum(alpha > 0 for alpha in rgba[3::4][x:x + 40]) for x in (200, 600))
    assert idle <= 1 and paused > 8


def test_one_short_launch_in_a_long_run_is_painted(page, report):
    report.launch("short", 1, start_ns=5 * 10**11)
    report.range("hour", 0, 10**12)
    page.open(report.path, "timeline")
    (rgba,) = page.each(".lanes canvas", "[...element.getContext('2d').getImageData(200, 70, 1100, 1).data]")
    assert sum(blue > red + 40 for red, blue in zip(rgba[0::4], rgba[2::4])) == 1


def test_the_overview_cuts_pauses_out_of_the_activity(page, report):
    for start in (0, 10**9):
        report.launch("k", 1000, start_ns=start)
    report.add("pauses", process_id=1, start_ns=1500, time_ns=10**9 - 2000)
    page.open(report.path)
    (rgba,) = page.each(".activity canvas", "[...element.getContext('2d').getImageData(0, 9, element.width, 1).data]")
    assert sum(alpha > 0 for alpha in rgba[3::4]) / len(rgba[3::4]) == pytest.approx(2 / 3, abs=0.01)
    assert "GPU busy ≥ 66% counting slowed it" in page.text()
