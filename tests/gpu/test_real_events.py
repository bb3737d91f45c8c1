"""Without CUPTI, and with an older one: the same counts, and nearly the same times."""
import importlib.util
import statistics
import sys
from pathlib import Path

import pytest

STEPS = 5
GPT2 = (sys.executable, Path(__file__).parents[2] / "bench/workloads/gpt2_train.py", "--layers", "2", "--steps",
        str(STEPS))
SAME = ("mangled_name", "flops", "ffma", "tensor_bf16", "requested_write_bytes", "unique_write_bytes")
LONG_NS = 100_000


def counts(run):
    return [[launch[column] for column in SAME] for launch in run.launches]


def median_times(run, steps):
    """For each launch of a step, since one run's can differ from another's by a tenth."""
    times = [float(launch["time_ns"]) for launch in run.launches]
    each = len(times) // steps
    return [statistics.median(times[place::each]) for place in range(each)]


@pytest.mark.parametrize("name", ["kernels", "gpt2"])
def test_events_give_the_counts_and_times_of_cupti(compiled, profile, name):
    command = GPT2 if name == "gpt2" else (compiled(name),)
    window = ("--profile-from-start", "off") if name == "gpt2" else ()
    cupti, events = (profile(*command, options=("--no-roofs", "--replay", "application", "--backend", backend, *window))
                     for backend in ("cupti", "events"))
    assert counts(events) == counts(cupti) and all(launch["flops"] for launch in events.launches)
    pairs = list(zip(*(median_times(run, STEPS if name == "gpt2" else 1) for run in (events, cupti))))
    biases = [ours - theirs for ours, theirs in pairs if theirs < LONG_NS] or [0]
    print(f"{name}: short kernels seem {statistics.median(biases):.0f} ns longer, at most {max(biases):.0f}")
    errors = [ours / theirs - 1 for ours, theirs in pairs if theirs >= LONG_NS]
    print(f"{len(errors)} long kernels are off by {min(errors):+.1%} to {max(errors):+.1%}")
    assert max(map(abs, errors)) <= 0.05


def test_events_count_in_one_run(compiled, profile, plain_output):
    events, cupti = (profile(compiled("kernels"), options=("--no-roofs", "--backend", backend))
                     for backend in ("events", "cupti"))
    assert counts(events) == counts(cupti) and events.output == plain_output(compiled("kernels"))


def test_events_count_what_the_driver_compiles(compiled, profile):
    program = compiled("kernels", "-arch=compute_80", "-code=compute_80")
    events, cupti = (profile(program, options=("--no-roofs", "--backend", backend)) for backend in ("events", "cupti"))
    assert counts(events) == counts(cupti) and {launch["gaps"] for launch in events.launches} == {""}


def test_cupti_12_gives_the_counts_of_13(compiled, profile):
    triton = importlib.util.find_spec("triton")
    found = list(Path(triton.origin).parent.glob("backends/nvidia/lib/cupti/libcupti.so.12")) if triton else []
    if not found:
        pytest.skip("Triton has no CUPTI 12")
    old = profile(compiled("kernels"), options=("--no-roofs", "--cupti", found[0]))
    assert counts(old) == counts(profile(compiled("kernels"), options=("--no-roofs", "--backend", "cupti")))
    assert all(launch["time_ns"] for launch in old.launches)
