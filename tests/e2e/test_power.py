"""Power, energy and throttling: from the fake NVML to the report, and from made-up readings to the figures."""
import json

import pytest
from made_report import Report

MS = 1_000_000
LONG_WORK = "kernel add k push long launch sleep 900 launch sync pop"


@pytest.fixture
def metered(machine):
    machine.env["LD_LIBRARY_PATH"] += f":{machine.fakes / 'nvml'}"

    def trace(script=LONG_WORK, **env):
        summary = " ".join(machine.trace(script, env=env).stderr.split())
        shown = machine.cuprobe("report", machine.report.path, "--by", "range", "--format", "json").stdout
        return summary, json.loads(shown)
    return trace


@pytest.mark.parametrize("lacks", ["", "energy", "energy fields", "power"])
def test_energy_comes_from_the_counter_or_else_from_power(metered, lacks):
    summary, shown = metered(FAKE_NVML_LACKS=lacks)
    power, = shown["power"]
    assert power["mean_watts"] == pytest.approx(300, rel=0.05) and power["limit_watts"] == 700
    assert power["peak_watts"] == (None if lacks == "power" else 300) and power["throttled_share"] == 0
    assert "The GPU used " in summary and "throttled" not in summary


def test_only_gpus_in_use_are_read_and_each_is_found_by_its_uuid(metered):
    _, shown = metered("gpu 2 " + LONG_WORK, FAKE_CUDA_GPUS="3")
    assert {shown["devices"][gpu["device"]]["name"]: gpu["peak_watts"] for gpu in shown["power"]} == {"Fake GPU 2": 500}


@pytest.mark.parametrize("reasons, cause, words", [
    (0x4, "power_cap", "its power limit of 700 W"), (0x48, "heat", "heat"), (0x88, "power_brake", "brake"),
    (0x8, "hardware", "heat or power,")])
def test_throttling_is_told(metered, reasons, cause, words):
    summary, shown = metered(FAKE_NVML_REASONS=str(reasons), FAKE_NVML_SM_MHZ="1200")
    assert (shown["power"][0]["throttle"], shown["power"][0]["throttled_share"]) == (cause, 1)
    assert f"{words} for 100% of the time" in summary
    assert "at 1.20 GHz instead of 1.50 GHz, so kernels took up to 25% longer" in summary


def test_missing_readings_are_unknown(metered):
    summary, shown = metered(FAKE_NVML_LACKS="energy power reasons")
    power, = shown["power"]
    assert [power[name] for name in ("energy_joules", "peak_watts", "throttled_share")] == [None] * 3
    assert power["samples"][0]["throttles"] is None and shown["ranges"][0]["energy_joules"] is None
    assert "The GPU used" not in summary


@pytest.mark.parametrize("env", [{"FAKE_NVML_INIT_ERROR": "9"}, {"FAKE_NVML_LACKS": "liveness"}])
def test_a_broken_nvml_costs_only_the_power(metered, env):
    summary, shown = metered(**env)
    assert shown["run"]["timed_launches"] == 2 and "The GPU used" not in summary and shown["warnings"] == []


@pytest.fixture
def report(tmp_path):
    """100 W for 2 s and then 400 W for 2 s, with work from 1 s to 4 s."""
    report = Report(tmp_path / "made.cuprobe", mode="trace")
    for step in range(41):
        report.add("power_samples", device_id=1, start_ns=step * 100 * MS, power_mw=400_000 if step > 20 else 100_000,
                   energy_mj=7 + 10_000 * step + 30_000 * max(0, step - 20), sm_clock_khz=2_000_000, throttles="")
    for start in (1000, 3999):
        report.launch("k", MS, start_ns=start * MS, call_ns=start * MS, thread=77)
    return report


def test_energy_of_the_run_and_of_its_work(report):
    assert "The GPU used 1.00 kJ in 4.00 s (250 W on average, 400 W at most), 900 J of it from its first work" in (
        " ".join(report.text().split()))


def test_only_long_or_dense_ranges_have_an_energy(report):
    report.range("long", 1550 * MS, 2550 * MS)
    report.range("short", 100 * MS, 200 * MS)
    report.range("beyond the readings", 3500 * MS, 5000 * MS, thread=78)
    for step in range(50):
        report.range("dense", (2600 + 20 * step) * MS, (2619 + 20 * step) * MS, thread=79)
        report.range("sparse", (2600 + 20 * step) * MS, (2605 + 20 * step) * MS, thread=79)
    assert {row["name"]: row["energy_joules"] for row in report.json("--by", "range")["ranges"]} == {
        "long": pytest.approx(45 + 220), "dense": pytest.approx(380), "short": None, "sparse": None,
        "beyond the readings": None}
    assert " 265 J " in report.text("--by", "range")


def test_a_range_whose_kernels_run_later_gets_their_energy(report):
    report.range("queues work", 10 * MS, 20 * MS)
    report.launch("k", 1000 * MS, start_ns=2500 * MS, call_ns=15 * MS, thread=77)
    assert report.json("--by", "range")["ranges"][0]["energy_joules"] == pytest.approx(400)


@pytest.mark.parametrize("when, khz, is_told", [
    ("start_ns > 2500e6", 1_600_000, True), ("start_ns > 2500e6", 1_990_000, False),
    ("start_ns < 1e9", 900_000, False)])
def test_throttling_is_told_only_if_it_slowed_the_work(report, when, khz, is_told):
    report.db.execute(f"UPDATE power_samples SET throttles = 'power_cap', sm_clock_khz = {khz} WHERE {when}")
    text = " ".join(report.text().split())
    assert ("throttled" in text) == is_told == ("for 50% of the time" in text) == ("up to 25% longer" in text)


def test_a_counter_that_starts_again_is_bridged_by_the_power(report):
    report.db.execute("UPDATE power_samples SET energy_mj = energy_mj - 600007 WHERE start_ns >= 3e9")
    assert report.json()["power"][0]["energy_joules"] == pytest.approx(1000)
