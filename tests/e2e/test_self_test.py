"""The self-test's course, on the one kernel of it that the fake driver can compile."""

import json

import pytest

TESTING = "testing counting on the"


@pytest.fixture(autouse=True)
def one_kernel(machine):
    machine.env["CUPROBE_SELF_TEST"] = "add_one"


def checks(machine):
    return [(row["on_hardware"], row["self_test"]) for row in machine.report.rows("SELECT * FROM checks")]


def test_a_pass_is_reported_and_remembered_for_the_model_and_driver(machine):
    first = machine.count("launch sync")
    assert first.stderr.count(TESTING) == 1 and "checked against ncu; self-test passed" in first.stderr
    assert machine.report.of_launches("fadd") == [32] and checks(machine) == [(1, "passed")]
    [device] = json.loads(machine.cuprobe("report", machine.report.path, "--format", "json").stdout)["devices"]
    assert (device["checked_on_hardware"], device["self_test"]) == (True, "passed")

    assert TESTING not in machine.count("launch sync").stderr and checks(machine) == [(1, "passed")]
    assert TESTING in machine.count("launch sync", env={"FAKE_CUDA_VERSION": "13010"}).stderr


def test_another_architecture_is_said_to_rest_on_the_self_test(machine):
    result = machine.count("launch sync", env={"FAKE_CUDA_SM": "86"})
    assert "checked only by the self-test" in result.stderr and checks(machine) == [(0, "passed")]


@pytest.mark.parametrize("fault, cause", [
    ({"FAKE_CUDA_MISCOMPILES": "result"}, "add_one left 0 in word 0, where 0x3f800000 was expected"),
    ({"FAKE_CUDA_MISCOMPILES": "count"}, "add_one counted 1152 for fadd, where 576 was expected"),
    ({"FAKE_CUDA_MISCOMPILES": "hang", "CUPROBE_SELF_TEST_SECONDS": "1"}, "its program did not finish in 1 s"),
    ({"FAKE_CUDA_MISCOMPILES": "opcode"}, "add_one was not counted: it has an instruction that cuprobe does not know"),
    ({"FAKE_CUDA_IGNORES_SWAP": "1"}, "add_one was not counted: the driver did not run its counting copy"),
])
def test_a_failure_leaves_times_only_and_is_remembered(machine, fault, cause):
    for count, env in ((machine.count, fault), (machine.count_twice, {})):
        assert count("launch sync print ran", env=env).stdout == "ran\n"
        assert machine.report.of_launches("time_ns", "fadd", "reason") == [
            (2000, None, "this GPU did not pass the self-test of counting")]
        [warning] = machine.report.warnings
        assert "gets times only" in warning and cause in warning and checks(machine) == [(1, "failed")]


def test_a_failure_can_be_skipped_or_tried_again(machine):
    failed = machine.cuprobe("self-test", env={"FAKE_CUDA_IGNORES_SWAP": "1"})
    assert failed.returncode == 1 and "failed the self-test" in failed.stdout
    machine.count("launch sync", env={"CUPROBE_SELF_TEST": "skip"})
    assert machine.report.of_launches("fadd") == [32] and checks(machine) == [(1, "skipped")]

    passed = machine.cuprobe("self-test")
    assert passed.returncode == 0 and "passed the self-test" in passed.stdout
    assert TESTING not in machine.count("launch sync").stderr and machine.report.of_launches("fadd") == [32]


@pytest.mark.parametrize("sm, gets", [("90", "is counted untested"), ("86", "gets times only")])
def test_a_full_gpu_is_no_failure_and_is_tested_next_time(machine, sm, gets):
    result = machine.count("launch sync", env={"FAKE_CUDA_MEMORY": str(100_000), "FAKE_CUDA_SM": sm})
    assert f"{gets}, since the self-test of counting could not run: the GPU's memory is full" in result.stderr
    assert checks(machine)[0][1] == "not_run"
    assert TESTING in machine.count("launch sync", env={"FAKE_CUDA_SM": sm}).stderr


def test_too_old_a_gpu_gets_times_and_a_plain_message(machine):
    result = machine.count("launch sync", env={"FAKE_CUDA_SM": "37"})
    assert TESTING not in result.stderr and machine.report.of_launches("time_ns", "fadd") == [(2000, None)]
    [warning] = machine.report.troubles
    assert "(sm_37) gets times only: counting supports PTX from sm_50, " in warning


def test_trace_needs_no_self_test(machine):
    assert TESTING not in machine.trace("launch sync").stderr and checks(machine) == []


def test_a_misspelt_switch_is_refused(machine):
    result = machine.count("print ran", env={"CUPROBE_SELF_TEST": "off"}, status=2)
    assert "CUPROBE_SELF_TEST cannot be 'off'" in result.stderr and result.stdout == ""
