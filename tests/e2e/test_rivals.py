"""A profiler inside the program and cuprobe both see everything."""
import pytest

WATCHED = "call rival_start grid 2 repeat 3 { launch } sync call rival_stop"
SAW = "rival saw 3 launches and 3 kernels\n"


@pytest.fixture
def load(machine):
    machine.env["LD_LIBRARY_PATH"] += f":{machine.fakes}/cupti"
    return f"dlopen {machine.fakes}/rival/librival.so.1"


@pytest.mark.parametrize("command", ["trace", "count", "count_twice"])
@pytest.mark.parametrize("start", ["{} launch sync", "launch sync {}"], ids=["loaded first", "loaded later"])
def test_both_see_all(machine, load, command, start):
    result = getattr(machine, command)(f"{start.format(load)} {WATCHED} launch sync {WATCHED} launch sync")
    assert result.stdout == 2 * SAW
    assert machine.report.of_launches("time_ns") == [2000] * 9 and machine.report.warnings == []


def test_with_events_both_see_all(machine, load):
    result = machine.trace(f"{load} launch sync {WATCHED} launch sync", "--backend", "events")
    assert result.stdout == SAW and machine.report.of_launches("time_ns") == [2000] * 5


def test_a_rival_on_the_later_calls_sees_all(machine, load):
    result = machine.trace(f"{load} launch sync {WATCHED.replace('rival_start', 'rival_start_later')} launch sync")
    assert result.stdout == SAW and machine.report.of_launches("time_ns") == [2000] * 5
