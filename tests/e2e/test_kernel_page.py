"""`report -k` and `--range`, one kernel's page, and time by line."""
import pytest
from made_launch import MB, US, conflicts, launch, make, traffic, waits
from made_report import refusal

TEMPLATE = "_ZN2ns4tileILi{}EEEvv"  # ns::tile<N>


@pytest.fixture
def report(tmp_path):
    return make(tmp_path / "r.cuprobe")


@pytest.fixture
def steps(report):
    """Two steps, each of a forward range with tile<0> and tile<1>, and then of `sum`."""
    for start in (0, 1000 * US):
        report.range("step", start, start + 900 * US)
        report.range("forward", start + 1, start + 500 * US, domain="net")
        for name, offset in ((TEMPLATE.format(0), 10), (TEMPLATE.format(1), 200), ("sum", 600)):
            launch(report, name, call_ns=start + offset * US, start_ns=start + offset * US, thread=77)
    launch(report, "sum", 400 * US, call_ns=5000 * US, start_ns=5000 * US, thread=77)
    return report


@pytest.mark.parametrize("options, expected", [
    ("-k sum", {"sum": 3}), ("-k tile", {"tile<0>": 2, "tile<1>": 2}), ("-k tile<1>", {"tile<1>": 2}),
    ("--kernel ns::tile<0>", {"tile<0>": 2}), (f"-k {TEMPLATE.format(0)} -k regex:^su", {"tile<0>": 2, "sum": 3}),
    ("--range step", {"tile<0>": 2, "tile<1>": 2, "sum": 2}), ("--range net@forward", {"tile<0>": 2, "tile<1>": 2}),
    ("--range regex:ste -k sum", {"sum": 2})])
def test_filters_choose_launches(steps, options, expected):
    assert {row["short_name"]: row["launches"] for row in steps.json(*options.split())["kernels"]} == expected
    assert len(steps.csv("--by", "launch", *options.split())) == sum(expected.values())


def test_a_filter_reaches_every_view_and_says_what_it_left(steps):
    assert [(row["name"], row["launches"]) for row in steps.csv("--by", "range", "-k", "sum")] == [
        ("step", "2"), ("forward", "0")]
    text = steps.text("--range", "forward")
    assert "which take 40% of all kernels' time" in text and "busy for" not in text
    assert steps.json("-k", "sum")["activity"] == steps.json()["activity"]
    assert "tile" not in steps.text("-k", "sum", "--format", "perfetto")


@pytest.mark.parametrize("options, status, said", [
    ("-k su", 1, "--kernel 'su' matches no launch"), ("--range back", 1, "--by range lists the names"),
    ("-k sum --range forward", 1, "meets all of"), ("-k regex:(", 2, "not a POSIX regular expression")])
def test_a_filter_that_chooses_nothing_says_so(steps, options, status, said):
    assert said in refusal(steps.path, *options.split(), status=status)


def test_several_kernels_get_pages_only_when_asked(steps):
    assert "A launch takes" not in steps.text("-k", "tile") and "name it alone" in steps.text("-k", "tile")
    assert steps.text("-k", "tile", "--all").count("A launch takes 100 us") == 2
    assert "A launch takes" not in steps.text("--range", "step")


def with_sites(report, has_lines=True):
    launch(report, counts=traffic(read=20 * MB) | conflicts(0.9, ways=4) | waits(memory=0.25, shared=0.75) | {
        "lsu_warp_instructions": 10 ** 6, "alu_warp_instructions": 3 * 10 ** 6, "l2_hit_bytes": 5 * MB})
    report.add("files", path="/src/k.cu", text="a = x[i];\n\tb = tile[i];\n")
    for offset, line, opcode, counts in [(0x10, 1, "LDG", {"wait_memory_cycles": 250}),
                                         (0x20, 2, "LDS", {"wait_shared_cycles": 450}),
                                         (0x30, 2, "FADD", {"wait_shared_cycles": 300})]:
        report.add_line(line if has_lines else None, counts, file_id=1 if has_lines else None, offset=offset,
                        opcode=opcode)
    return report


def rows_of(text):
    return [" ".join(line.replace("#", "").split()) for line in text.splitlines()]


def test_the_page(report):
    rows = rows_of(with_sites(report).text("-k", "k"))
    assert [row for row in [
        "A launch takes 100 us: grid 10000, block 256, 32 registers, 0 B of shared memory.",
        "Limiter: bank conflicts. Conflicts take 75% of shared memory's passes, and it is busy for 90% of the time.",
        "DRAM 20% modelled bytes, measured roof", "shared memory 90% exact count, measured clock",
        "integer, logic and move 3.00 M 75%", "Warps wait for (measured) Time", "global memory 25%",
        "L2 20.0 MB 0 B modelled 25%", "Shared memory takes 9.00 M passes, where 2.25 M would do (exact).",
        "75% shared memory k.cu:2 b = tile[i];", "25% global memory k.cu:1 a = x[i];"] if row not in rows] == []


def test_the_page_has_a_producer_apart(report):
    launch(report, counts={"wait_memory_cycles": 1000, "producer_wait_memory_cycles": 900, "wait_barrier_cycles": 400,
                           "producer_wait_barrier_cycles": 100})
    rows = rows_of(report.text("-k", "k"))
    assert {"Warps wait for (measured) Consumers Producer", "global memory 25% 90%", "barriers 75% 10%"} <= set(rows)


def test_lines_have_time(report):
    with_sites(report)
    assert [(row["line"], row["warp_time_share"], row["time_ns"], row["wait_shared"])
            for row in report.json()["lines"]] == [(1, 0.25, 25 * US, 0), (2, 0.75, 75 * US, 1)]
    assert "2 75.0 us 75% b = tile[i];" in rows_of(report.text("--by", "line"))


def test_without_line_info_instructions_stand_in(report):
    with_sites(report, has_lines=False)
    assert [(row["file"], row["line"], row["offset"], row["opcode"], row["warp_time_share"])
            for row in report.csv("--by", "line")] == [
        ("", "", "32", "LDS", "0.45"), ("", "", "48", "FADD", "0.3"), ("", "", "16", "LDG", "0.25")]
    for options in (["--by", "line"], ["-k", "k"]):
        assert "45% shared memory offset 0x20 (LDS)" in rows_of(report.text(*options))
