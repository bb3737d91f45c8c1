"""`cuprobe diff`: pairing, and a check that real slowdowns trip and noise does not."""
import itertools
import json
import random
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest
from made_report import CUPROBE, ROOT, Report

EXAMPLE = ROOT / "tests/e2e/reports/gpt2-h200.cuprobe"


def diff(*arguments):
    return subprocess.run([CUPROBE, "diff", *arguments], capture_output=True, encoding="utf-8", timeout=120)


@pytest.fixture
def made(tmp_path):
    """A report from {name: times} or {(name, code): times}. By default each name has a code of its own."""
    numbers = itertools.count()

    def make(kernels, **row):
        report = Report(tmp_path / f"{next(numbers)}.cuprobe")
        report.db.execute("BEGIN")
        for key, times in kernels.items():
            name, code = key if isinstance(key, tuple) else (key, key)
            for time_ns in times:
                report.launch(name, time_ns and round(time_ns), code_hash=code, **row)
        report.db.execute("COMMIT")
        return report
    return make


def compare(before, after, threshold="5"):
    result = diff(before.path, after.path, "--format", "json", "--threshold", threshold)
    found = json.loads(result.stdout)
    assert (result.returncode, result.stderr) == (found["regressed"], "")
    return found


def test_kernels_pair_by_code_and_then_by_name(made):
    one = [10_000]
    before = made({("same", "1"): one, ("twin", "1"): one, ("old_name", "2"): one, ("edited", "3"): one,
                   ("tuned", "4"): one, ("tuned", "5"): one, ("_Z1fi", "6"): one, ("unseen", None): one,
                   ("gone", None): one})
    after = made({("twin", "1"): one, ("same", "1"): one, ("new_name", "2"): one, ("edited", "a"): one,
                  ("tuned", "4"): one, ("tuned", "b"): one, ("_Z1fl", "c"): one, ("unseen", None): one,
                  ("fresh", None): one})
    rows = compare(before, after)["kernels"]
    assert sorted((row["name"], row["before"] and row["before"]["name"] or "", row["paired_by"] or row["change"])
                  for row in rows) == [
        ("edited", "edited", "name"), ("f", "f", "name"), ("fresh", "", "added"), ("gone", "gone", "removed"),
        ("new_name", "old_name", "code"), ("same", "same", "code"), ("tuned", "tuned", "code"),
        ("tuned", "tuned", "name"), ("twin", "twin", "code"), ("unseen", "unseen", "name")]


def test_variants_and_gpus_are_summed(made):
    before, after = made({("k", "1"): [1000], ("k", "2"): [1000]}), made({("k", "3"): [1000]})
    after.launch("k", 1000, code_hash="3", device_id=after.add_device("Test GPU", {}))
    row, = compare(before, after)["kernels"]
    assert (row["before"]["time_ns"], row["after"]["time_ns"], row["change"]) == (2000, 2000, "same")


@pytest.mark.parametrize("after_ns, threshold, change", [
    (120_000, "5", "slower"), (120_000, "19.5%", "slower"), (120_000, "20", "same"), (80_000, "5", "faster"),
    (100_000, "0", "same")])
def test_the_threshold(made, after_ns, threshold, change):
    found = compare(made({"k": [100_000] * 10}), made({"k": [after_ns] * 10}), threshold)
    assert (found["kernels"][0]["change"], found["regressed"]) == (change, change == "slower")
    assert found["total"]["time_change"] == pytest.approx(after_ns / 100_000 - 1)


def test_without_a_threshold_a_regression_is_shown_but_is_no_failure(made):
    before = made({"k": [100_000] * 3}, counts={"ffma": 10, "unique_read_bytes": 64})
    after = made({("k", "new"): [150_000] * 3}, counts={"ffma": 10, "unique_read_bytes": 128})
    result = diff(before.path, after.path)
    row = next(line.split() for line in result.stdout.splitlines() if line.startswith("k "))
    assert result.returncode == 0 and row[:7] + row[8:] == "k 3 300 us 450 us +50.0% +100.0% changed REGRESSED".split()


STEADY = [100_000] * 20


@pytest.mark.parametrize("before, after, regressed", [
    ({"a": STEADY}, {"a": STEADY * 2}, True),
    ({"a": STEADY}, {"a": STEADY, "b": STEADY[:4]}, True),
    ({"a": STEADY}, {"b": [2 * ns for ns in STEADY]}, True),
    ({"a": STEADY, "b": STEADY}, {"a": [150_000] * 20, "b": [50_000] * 20}, True),
    ({"a": [1000] * 480 + STEADY}, {"a": [1000] * 480 + [130_000] * 20}, True),
    ({"a": [100_000]}, {"a": [120_000]}, True),
    ({"a": STEADY}, {"b": STEADY}, False),
    ({"a": STEADY, "tiny": [2000] * 3}, {"a": STEADY, "tiny": [4000] * 3}, False),
    ({"a": STEADY}, {"a": [9_000_000] + STEADY[1:]}, False),
    ({"a": STEADY[:3]}, {"a": [9_000_000] + STEADY[:2]}, False),
    ({"a": [3_000_000] + STEADY}, {"a": STEADY + [9_000_000]}, False),
    ({"a": [1000]}, {"a": [1120]}, False),
], ids=["more launches", "a new kernel", "a slower replacement", "hidden by a gain", "only the large launches",
        "a single launch", "an equal replacement", "too small to matter", "a stray launch", "one of three",
        "strays in both", "the timer's grain"])
def test_what_fails_a_check(made, before, after, regressed):
    assert compare(made(before), made(after))["regressed"] == regressed


def noisy_run(chance, spread, slowdown=1):
    """Kernels of two sizes of work each, with jitter, and one launch in fifty stretched tenfold."""
    def times(base_ns, count):
        return [base_ns * size * chance.lognormvariate(0, spread) * (10 if chance.random() < 0.02 else 1)
                for size in (1, 8) for _ in range(count)]
    return {"main": times(50_000 * slowdown, 40), **{f"k{i}": times(3000 * i, 5 * i) for i in range(1, 9)}}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("spread", [0.02, 0.1])
def test_noise_does_not_trip_the_check_nor_hide_a_slowdown(made, seed, spread):
    chance = random.Random(seed)
    before = made(noisy_run(chance, spread))
    assert not compare(before, made(noisy_run(chance, spread)))["regressed"]
    rows = compare(before, made(noisy_run(chance, spread, 1.25)))["kernels"]
    assert [row["name"] for row in rows if row["regressed"]] == ["main"]


def test_kernels_without_repeats_are_judged_by_their_scatter(made):
    before = made({f"k{i}": [100_000] for i in range(9)})
    scattered = {f"k{i}": [100_000 + 3000 * (i - 4)] for i in range(9)}
    assert not compare(before, made(scattered))["regressed"]
    assert compare(before, made(scattered | {"k8": [200_000]}))["regressed"]


@pytest.mark.parametrize("before, after, regressed", [
    (([30_000] * 2, [42_000]), ([30_000], [42_000] * 2), False),
    (([30_000] * 2, [42_000]), ([], [42_000] * 3), False),
    (([], [30_000] * 3), ([], [42_000] * 3), True),
    (([30_000] * 3, []), ([], [42_000] * 3), False),
    (([30_000] * 3, []), ([], [90_000] * 3), True),
])
def test_times_after_a_replay_are_held_against_their_like(made, before, after, regressed):
    reports = [made({"k": undisturbed + disturbed}) for undisturbed, disturbed in (before, after)]
    for report, (undisturbed, _) in zip(reports, (before, after)):
        report.db.execute("UPDATE launches SET time_source = 'after_replay' WHERE id > ?", [len(undisturbed)])
    found = compare(*reports)
    assert (found["regressed"], bool(found["notes"])) == (regressed, not before[1])


def test_a_real_report_equals_itself():
    result = diff(EXAMPLE, EXAMPLE, "--threshold", "0")
    assert result.returncode == 0 and "more; see --all" in result.stdout and "No regression" in result.stdout


def edited(path, original, *statements):
    shutil.copy(original, path)
    with closing(sqlite3.connect(path)) as database:
        database.executescript(";".join(statements))
    return path


def large_kernels(report):
    with closing(sqlite3.connect(f"file:{report}?mode=ro", uri=True)) as database:
        return [(report, *row) for row in database.execute("""
            SELECT kernel_id, mangled_name FROM launches JOIN kernels k ON k.id = kernel_id GROUP BY kernel_id
            HAVING sum(time_ns) >= 0.05 * (SELECT sum(time_ns) FROM launches)""")]


LARGE_KERNELS = large_kernels(EXAMPLE) + large_kernels(ROOT / "tests/e2e/reports/kernels-h200.cuprobe")
AS_TRACED = "UPDATE launches SET counts_id = NULL, counts_source = 'none', time_source = 'undisturbed'"


def regressed(before, after):
    result = diff(before, after, "--threshold", "5", "--format", "json")
    rows = [row["after"]["mangled_name"] for row in json.loads(result.stdout)["kernels"] if row["regressed"]]
    assert result.returncode == bool(rows)
    return rows


@pytest.mark.parametrize("report, kernel, name", LARGE_KERNELS, ids=lambda each: str(each)[-12:])
def test_a_tenth_more_on_a_twentieth_of_a_real_run_is_caught(tmp_path, report, kernel, name):
    slower = "UPDATE launches SET time_ns = time_ns * 11 / 10 WHERE "
    whole = f"{slower} kernel_id = {kernel}"
    longest = f"{slower} id = (SELECT id FROM launches WHERE kernel_id = {kernel} ORDER BY time_ns DESC)"
    assert regressed(report, edited(tmp_path / "after", report, whole)) == [name]
    assert regressed(report, edited(tmp_path / "after", report, longest)) == [name]
    assert regressed(tmp_path / "after", report) == []
    traced = edited(tmp_path / "traced", report, AS_TRACED)
    assert regressed(traced, edited(tmp_path / "after", traced, whole)) == [name]


RERUNS = [ROOT / f"tests/e2e/reports/gpt2-h200-run{number}.cuprobe" for number in (1, 2)]


@pytest.mark.parametrize("before, after", [RERUNS, RERUNS[::-1]])
def test_two_real_runs_of_the_same_code_pass_until_one_kernel_slows(tmp_path, before, after):
    assert regressed(before, after) == []
    for _, kernel, name in large_kernels(after):
        slower = f"UPDATE launches SET time_ns = time_ns * 11 / 10 WHERE kernel_id = {kernel}"
        assert regressed(before, edited(tmp_path / "after", after, slower)) == [name]


@pytest.mark.parametrize("order", [1, -1])
def test_sizes_of_one_shape_are_not_noise_in_any_order(made, order):
    sizes = [370_000, 27_000, 10_000, 21_000, 160_000, 190_000, 27_000] * 5
    before = made({"k": sizes})
    assert not compare(before, made({"k": sizes[::order]}))["regressed"]
    assert compare(before, made({"k": [1.1 * ns for ns in sizes[::order]]}))["regressed"]


def test_launches_without_a_time_keep_the_others_paired(made):
    before = made({"k": [400_000, None, 10_000, 10_000]})
    assert not compare(before, made({"k": [400_000, 90_000, None, 10_000]}))["regressed"]
    assert compare(before, made({"k": [440_000, 90_000, None, 11_000]}))["regressed"]


def test_notes_say_why_runs_are_hard_to_compare(made):
    before, after = made({"k": [1000]}), made({"k": [1000, None]})
    after.db.executescript("UPDATE devices SET name = 'Other'; UPDATE runs SET exit_code = 3")
    assert compare(before, after)["notes"] == [f"The program failed in {after.path}.",
                                               f"Some launches of {after.path} have no time.",
                                               "The GPUs differ: Test GPU, then Other."]


@pytest.mark.parametrize("kernels", [{}, {"k": [None]}])
def test_a_run_without_times_passes_no_check(made, kernels):
    paths = made({"k": [1000]}).path, made(kernels).path
    checked = diff(*paths, "--threshold", "5")
    assert checked.returncode == 2 and "no timed launch" in checked.stderr
    assert "cannot be compared" in diff(*paths).stdout


def test_names_stay_text_and_huge_times_do_no_harm(made):
    name = '"</script>\x1b[2J'
    before, after = made({name: [0, 2**63 - 1, 2**63 - 1]}), made({name: [1, 1, 2**63 - 1]})
    assert compare(before, after)["kernels"][0]["name"] == name
    assert "\\x1b[2J" in diff(before.path, after.path).stdout


def test_files_and_trouble(made, tmp_path):
    a, b = made({"k": [1000]}).path, made({"k": [1000]}).path
    assert diff(a, b, "-o", tmp_path / "out.json").stdout == ""
    assert json.loads((tmp_path / "out.json").read_text())["after"]["file"] == str(b)
    for arguments, message in (([a], "needs two reports"), ([a, tmp_path / "none"], "cannot read"),
                               ([a, b, "-fo", b], "overwrite the report"), ([a, b, "--format", "svg"], "choose text"),
                               *(([a, b, "--threshold", bad], "a percentage") for bad in ("", "-1", "5x", "nan"))):
        result = diff(*arguments)
        assert (result.returncode, result.stdout) == (2, "") and message in result.stderr
