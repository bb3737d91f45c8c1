"""Legal programs that a replay could disturb. `run` holds each one's output against a run without cuprobe."""
import pytest

MB = 1 << 20
NO_LONG_WAIT = "alarm 15"  # cuprobe's longest wait is 20 s


@pytest.fixture(autouse=True, params=["cupti", "events"])
def backend(machine, request):
    machine.counting = ["--backend", request.param]


def treatments(machine):
    return machine.report.of_launches("counts_source", "time_source")


@pytest.mark.parametrize("memory", ["host-data", "export pointer", "mapped-data export handle"])
def test_a_write_that_others_can_see_is_never_undone(machine, run, memory):
    run(f"{memory} launch launch launch checksum")
    assert treatments(machine) == [("inherited", "undisturbed"), ("counted", "borrowed"), ("inherited", "undisturbed")]


def test_a_mapping_that_nobody_else_has_is_replayed(machine, run):
    run("mapped-data launch checksum")
    assert treatments(machine) == [("counted", "after_replay")]


def test_a_graph_that_copies_to_the_host_is_never_undone(machine, run):
    run("host-data stream 1 kernel blind k begin-capture launch clear 64 end-capture repeat 3 { replay } checksum")
    assert machine.report.launches and "after_replay" not in machine.report.of_launches("time_source")


def test_a_launch_on_managed_memory_has_its_own_time_or_none(machine, run):
    run("managed-data takes 3000000 launch takes 2000 launch launch checksum")
    first, second, third = machine.report.of_launches("fadd", "time_ns", "time_source")
    assert (first, second[:2], third) == ((32, 3000000, "undisturbed"), (32, None), (32, 2000, "undisturbed"))


def test_a_kernel_that_may_wait_for_the_host_is_only_timed(machine, run):
    run(f"{NO_LONG_WAIT} host-data kernel wait k stream 1 launch flags 1 checksum")
    (fadd, time, reason), = machine.report.of_launches("fadd", "time_ns", "reason")
    assert fadd is None and time and "may wait for the host" in reason


@pytest.mark.parametrize("hold", ["wait-for-value", "wait-in-host-function"])
def test_a_launch_behind_work_that_waits_for_its_thread_returns(machine, run, hold):
    run(f"{NO_LONG_WAIT} kernel add k stream 1 {hold} launch flags 1 sync repeat 4 {{ launch }} checksum")
    assert machine.report.of_launches("fadd") == [32] * 5 and treatments(machine)[0] == ("inherited", "undisturbed")


@pytest.mark.parametrize("warm_up", ["", "flags 1 launch launch sync flags 0"])
def test_kernels_that_wait_for_each_other_finish_and_do_their_work_once(machine, run, warm_up):
    run(f"""{NO_LONG_WAIT} kernel wait waiter stream 1 {warm_up} launch copy 128
            stream 2 kernel release releaser launch checksum""")
    releaser = machine.report.launches[-1]
    assert releaser["time_ns"] == 2000 and "still running" in releaser["reason"]


def test_asking_for_free_memory_waits_for_no_kernel(machine):
    machine.count(f"{NO_LONG_WAIT} kernel wait k stream 1 flags 1 launch sync flags 0 launch free-memory flags 1 sync")
    assert len(machine.report.launches) == 2


def test_a_replay_keeps_no_memory_that_grows_with_the_program(machine):
    def kept(held):
        output = machine.count(f"hold {held} free-memory launch free-memory",
                               env={"FAKE_CUDA_MEMORY": str(400 * MB)}).stdout
        before, after = map(int, output.split())
        return before - after
    assert kept(MB) == kept(100 * MB) < 32 * MB


def test_a_stored_address_of_a_constant_is_never_the_copys(machine, run):
    run("kernel point-to-constant k launch host-data grid 2 repeat 3 { launch } checksum")
    assert treatments(machine) == [("counted", "after_replay")] + [("none", "undisturbed")] * 3
    assert "__constant__" in machine.report.launches[-1]["reason"]


def test_a_fault_comes_after_the_launch_and_the_work_is_done_once(machine, run):
    run("kernel add fine launch in-pass replay { await-flush } kernel trap faulty launch try-sync peek", warnings=1)
    assert machine.report.of_launches("name") == ["fine", "faulty"]
    assert "faulted with CUDA_ERROR_LAUNCH_FAILED: faulty." in machine.report.troubles[0]


def test_a_fault_in_the_only_kernel_is_not_blamed_on_cupti(machine):
    result = machine.trace("kernel trap k launch try-sync", *machine.counting)
    assert "a kernel faulted" in result.stderr and len(machine.report.troubles) == 1


@pytest.mark.parametrize("command", ["trace", "count"])
def test_a_failed_launch_is_named(machine, command):
    getattr(machine, command)("kernel add too_big launch-badly launch-badly sync", *machine.counting)
    assert machine.report.troubles == [
        "2 launches of too_big failed with CUDA_ERROR_INVALID_VALUE (grid 1x1x1, block 4096x1x1)"]


def test_the_programs_events_do_not_see_a_pause(machine):
    result = machine.count("kernel add k start-timer launch stop-timer", env={"FAKE_CUDA_REAL_EVENTS": "1"})
    paused_ns, = machine.report.column("SELECT sum(time_ns) FROM pauses")
    assert 0 < float(result.stdout) * 1e6 < paused_ns


def test_a_tuner_meets_no_pause_after_its_first_launch(machine, run):
    run("kernel follow k launch repeat 10 { launch } checksum")
    calls = machine.report.of_launches("call_ns", "counts_source")
    assert not [ns for ns, source in calls[1:] if source == "counted" and ns < calls[0][0] + 900_000_000]


@pytest.mark.parametrize("timer, counted", [("", [2, 3]), ("start-timer stop-timer", [3, 4])])
def test_a_tuner_meets_no_pause_between_a_warm_up_and_its_timed_launch(machine, timer, counted):
    machine.count(f"{timer} host-data repeat 2 {{ grid 1 launch grid 2 launch }} grid 1 launch sync")
    assert [index for index, (source, _) in enumerate(treatments(machine)) if source == "counted"] == counted


@pytest.mark.parametrize("command", ["trace", "count"])
def test_a_limit_on_file_sizes_costs_neither_the_program_nor_records(machine, command):
    getattr(machine, command)("launch sync limit-files 512 repeat 200 { launch } sync", *machine.counting)
    assert machine.report.of_launches("time_ns") == [2000] * 201


def test_a_capture_that_a_newer_call_begins_is_not_broken(machine, run):
    run("stream 1 begin-capture-by recapture launch end-capture replay checksum")
    run("stream 1 begin-capture-by unseen launch end-capture replay checksum", "--backend", "cupti")
