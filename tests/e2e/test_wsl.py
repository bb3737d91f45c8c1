"""Under the fake driver's WSL profile: the main tests once more, and one for each of its traits."""
import json
import shutil

import pytest
from test_from_ptx import TWINS
from test_hazards import test_a_mapping_that_nobody_else_has_is_replayed  # noqa: F401
from test_hazards import test_a_write_that_others_can_see_is_never_undone  # noqa: F401
from test_one_run import test_a_full_card_saves_only_what_the_arguments_reach  # noqa: F401
from test_one_run import test_a_launch_of_another_kind_does_not_inherit  # noqa: F401
from test_one_run import test_later_launches_inherit_what_is_proven  # noqa: F401
from test_one_run import test_the_program_runs_once_and_sees_only_the_originals  # noqa: F401
from test_one_run import test_threads_and_their_uploads_lose_nothing  # noqa: F401
from test_one_run import test_verify  # noqa: F401
from test_two_runs import test_only_the_first_run_is_seen_and_timed  # noqa: F401

MS = 1_000_000
SLOW = f"takes {250 * MS}"  # its copy would take 2.5 s


@pytest.fixture(autouse=True)
def wsl(machine):
    """A busy host must not make a short kernel seem slow."""
    folder = machine.root / "wsl/drivers/nv_dispi.inf_amd64"
    folder.mkdir(parents=True)
    for name in ("libcuda.so.1.1", "libnvidia-ptxjitcompiler.so.1"):
        shutil.copy(machine.fakes / "ptxjit/libptxjit.so.1", folder / name)
    machine.env |= {"FAKE_CUDA_WSL": str(folder), "CUPROBE_WATCHDOG_MS": "600000"}
    return folder


def outcomes(machine):
    return machine.report.of_launches("fadd", "time_ns", "counts_source")


@pytest.mark.parametrize("flags", [[], ["--backend", "events"], ["--replay", "application"]])
@pytest.mark.parametrize("script", ["launch launch", "host-data launch launch",
                                    "stream 1 begin-capture launch end-capture replay replay"])
def test_no_copy_outlasts_the_watchdog(machine, run, script, flags):
    del machine.env["CUPROBE_WATCHDOG_MS"]
    run(f"{SLOW} {script} checksum", *flags)
    assert set(machine.report.of_launches("fadd")) == {None}
    assert any("outlast the limit of the display's watchdog" in (reason or "")
               for reason in machine.report.of_launches("reason"))


def test_without_the_guard_that_copy_would_kill_the_program(machine):
    assert machine.count(f"{SLOW} launch try-sync").stdout == "sync gave 702\n"


def test_a_short_run_does_not_vouch_for_a_long_one_of_the_same_shape(machine, run):
    run(f"kernel scale k value 1 launch sync value 2 {SLOW} launch checksum", env={"CUPROBE_WATCHDOG_MS": "6000"})
    assert machine.report.of_launches("ffma", "time_ns") == [(32, 2000), (None, 250 * MS)]


def test_a_second_run_counts_the_short_kernels(machine, run):
    run(f"kernel add a launch kernel add b {SLOW} launch checksum", "--replay", "application",
        env={"CUPROBE_WATCHDOG_MS": "1000"})
    assert machine.report.of_launches("fadd") == [32, None]


def test_a_graph_is_timed_before_it_is_replayed(machine, run):
    run("stream 1 begin-capture launch end-capture replay replay checksum")
    assert outcomes(machine) == [(32, 2000, "inherited"), (32, 2000, "counted")]


def test_a_fault_while_the_original_is_timed_is_the_programs_own(machine, run):
    run("kernel trap k launch try-sync peek", warnings=1)


def test_a_pascal_card_is_counted(machine, run):
    run(f"kernel-with-ptx add add {TWINS} launch checksum", env={"FAKE_CUDA_SM": "61"})
    assert outcomes(machine) == [(32, 2000, "counted")]


def test_managed_memory_is_warned_of_and_left_alone_once_attached(machine, run):
    run("managed-data launch launch checksum", warnings=1)
    assert "may stay on the host" in machine.report.warnings[0] and machine.report.of_launches("fadd") == [32, 32]
    run("stream 1 managed-data attach launch launch checksum", warnings=1)
    assert "attached to a stream" in machine.report.of_launches("reason")[-1]


def test_registered_memory_is_known_by_its_second_address(machine, run):
    run("registered-data launch launch launch checksum")
    assert machine.report.of_launches("unique_write_bytes", "gaps", "time_source") == [
        (128, None, "undisturbed"), (128, None, "borrowed"), (128, None, "undisturbed")]


@pytest.mark.parametrize("env", [{}, {"FAKE_CUDA_CLOCK_STEPS": "1"}], ids=["drifts", "steps"])
def test_kernels_stay_between_their_launch_and_the_wait_for_them(machine, env):
    machine.trace("repeat 12 { launch sync sleep 40 }", env=env)
    waits = machine.report.column("""SELECT start_ns + time_ns FROM calls JOIN texts t ON t.id = name_id
                                     WHERE text = 'cudaDeviceSynchronize' ORDER BY start_ns""")
    launches = machine.report.of_launches("call_ns", "start_ns", "time_ns")
    assert all(call - MS / 5 < start < wait + MS / 5 and time == 2000
               for (call, start, time), wait in zip(launches, waits, strict=True)), (launches, waits)


def test_a_roof_measured_in_host_memory_is_flagged_and_not_kept(machine):
    def peaks(**env):
        [gpu] = json.loads(machine.cuprobe("peaks", "--json", env=env).stdout)["devices"]
        return gpu["cached"], gpu["busy"]
    assert [peaks(FAKE_CUDA_SPILLS="1"), peaks(), peaks()] == [(False, True), (False, False), (True, False)]


def test_the_compiler_is_found_beside_the_driver_and_its_absence_is_no_failure(machine, wsl):
    def self_test():
        machine.count("launch sync", "--backend", "events", env={"CUPROBE_SELF_TEST": "add_one"})
        return machine.report.column("SELECT self_test FROM checks")
    compiler = wsl / "libnvidia-ptxjitcompiler.so.1"
    hidden = compiler.rename(machine.root / "hidden")
    assert self_test() == ["not_run"]
    hidden.rename(compiler)
    assert self_test() == ["passed"]
