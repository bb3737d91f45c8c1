"""The options that choose which launches are counted."""

import os
import re

import pytest

GEMM = "_ZN2at6native4gemmIfLi4EEEvPT_"  # at::native::gemm<float, 4>
THREE_KERNELS = f"kernel add {GEMM} launch kernel add gemm_tail launch kernel add _Z4reluPf launch sync"


def pattern_of_counts(machine):
    """Which launches have counts, as a text such as x.x."""
    return "".join("." if fadd is None else "x" for fadd in machine.report.of_launches("fadd"))


def counted(machine):
    assert set(machine.report.of_launches("time_ns")) == {2000}, "every launch keeps its time"
    return pattern_of_counts(machine)


@pytest.mark.parametrize("flags, expected", [
    (["-k", "gemm"], "x.."),
    (["-k", "at::native::gemm"], "x.."),
    (["-k", "at::native::gemm<float, 4>"], "x.."),
    (["-k", GEMM, "-k", "relu"], "x.x"),
    (["-k", "regex:^gemm"], "xx."),
    (["-k", "regex:float|tail", "--kernel-name-base", "function"], ".x."),
    (["-k", "regex:gemm", "--exclude-kernel", "regex:_tail$"], "x.."),
    (["--exclude-kernel", "gemm"], ".xx"),
])
def test_by_name(machine, flags, expected):
    machine.count(THREE_KERNELS, *flags)
    assert counted(machine) == expected and machine.report.warnings == []


@pytest.mark.parametrize("expression, expected", [
    (r"^k\d+$", "x.."), (r"^k[[:upper:]\d]{2}$", "x.x"), (r"^k[^\d]", ".x."), (r"\[\d|k\\d|kd", ".x.")])
def test_digits_as_scripts_for_ncu_write_them(machine, expression, expected):
    machine.count("kernel add k12 launch kernel add kd launch kernel add k1X launch sync", "-k", "regex:" + expression)
    assert counted(machine) == expected


def test_skip_and_count_number_the_launches_that_match(machine):
    machine.count("repeat 4 { kernel add a launch kernel add b launch } sync", "-k", "b", "-s", "1", "-c", "2")
    assert counted(machine) == "...x.x.."
    assert [machine.report.of_launches("reason")[i] for i in (0, 1, 7)] == [
        "it was not chosen by --kernel", "it was left out by --launch-skip", "it was left out by --launch-count"]


def test_in_two_runs(machine):
    machine.count_twice("kernel add a launch push step launch launch launch kernel add b launch pop sync",
                        "--range", "step", "-s", "1", "--exclude-kernel", "b", "--exclude-kernel", "c")
    assert counted(machine) == "..xx." and machine.report.warnings == ["--exclude-kernel 'c' matched no launch"]


@pytest.mark.parametrize("flags, expected", [
    (["-k", "b"], ".x.x.x"),
    (["-s", "2", "-c", "2"], "..xx.."),
    (["--range", "second"], "..xx.."),
])
def test_each_kernel_of_a_graph_is_a_launch(machine, flags, expected):
    machine.count("""stream 1 begin-capture kernel add a launch kernel add b launch end-capture
                     replay push second replay pop replay sync""", *flags)
    assert pattern_of_counts(machine) == expected and machine.report.warnings == []


@pytest.mark.parametrize("flags, expected", [
    (["--range", "step"], ".xxx.."),
    (["--range", "step", "--exclude-range", "regex:^back"], ".x.x.."),
    (["--range", "backward", "--range", "epoch"], "..x.x."),
])
def test_by_range_whichever_thread_launches(machine, flags, expected):
    machine.count("""launch push step launch push backward thread { launch } join pop launch pop
                     start-range epoch launch end-range launch sync""", *flags)
    assert counted(machine) == expected and machine.report.warnings == []


def test_by_device(machine):
    machine.count("lazy-kernel add k launch sync gpu 1 launch sync gpu 2 launch sync", "--device", "0,2",
                  env={"FAKE_CUDA_GPUS": "3"})
    assert counted(machine) == "x.x"


def test_by_library(machine):
    machine.count("launch sync", "--library", "Fake-Prog")
    assert counted(machine) == "x" and machine.report.warnings == []


@pytest.mark.parametrize("load", ["kernel", "lazy-kernel"])
def test_an_excluded_library_is_never_rewritten(machine, load):
    """The fake would refuse a rewritten cubin, and that would become the reason."""
    machine.count(f"{load} add k launch setenv FAKE_CUDA_REFUSES_CUBINS 1 launch sync",
                  "--exclude-library", "fake-program")
    assert machine.report.of_launches("reason") == ["it was left out by --exclude-library"] * 2


@pytest.mark.parametrize("flags, warning", [
    (["-k", "gem"], "--kernel 'gem' matched no launch"),
    (["--exclude-library", "cublas"], "--exclude-library 'cublas' matched no launch"),
    (["--device", "1"], "--device '1' matched no launch"),
    (["--range", "step"], "--range 'step' matched no launch"),
    (["-s", "3"], "--launch-skip 3 passed over every launch that matched"),
    (["-k", "relu", "--exclude-kernel", "regex:lu"], "no launch met all of the options that choose launches"),
])
def test_a_choice_that_matched_nothing_is_a_warning(machine, flags, warning):
    machine.count(THREE_KERNELS, *flags)
    assert machine.report.warnings == [warning]


def test_a_match_in_one_process_is_enough(machine):
    machine.count("fork { kernel add a launch sync } kernel add b launch sync", "-k", "a")
    assert counted(machine) == "x." and machine.report.warnings == []


@pytest.mark.parametrize("flags, message", [
    (["-k", "regex:(gemm"], "--kernel: '(gemm' is not a POSIX regular expression"),
    (["--library", ""], "--library needs a name"),
    (["-k", "a\nlaunch-skip 1"], "--kernel cannot hold a line break"),
    (["-s", "-1"], "--launch-skip needs a whole number from 0, not '-1'"),
    (["-c", "0"], "--launch-count needs a whole number from 1"),
    (["-c", "99999999999999999999"], "--launch-count needs a whole number"),
    (["--device", "0,"], "--device needs GPU numbers"),
    (["--kernel-name-base", "short"], "choose function, demangled or mangled"),
    (["-k", "a"] * 65, "at most 64 options"),
])
def test_a_bad_choice_is_refused_before_the_run(machine, flags, message):
    result = machine.count("print ran", *flags, status=2)
    assert message in result.stderr and result.stdout == ""


def test_a_long_hidden_run_shows_its_progress_on_a_terminal_only(machine):
    script = "launch launch sync in-pass count { sleep 1500 }"
    terminal, cuprobes_end = os.openpty()
    machine.count_twice(script, stderr=cuprobes_end)
    shown = os.read(terminal, 1 << 16).decode()
    os.close(terminal)
    os.close(cuprobes_end)
    assert re.search(r"\r\x1b\[Kcuprobe: 2 launches counted in \d+ s\r\x1b\[Kcuprobe roofline", shown)
    assert "counted in" not in machine.count_twice(script).stderr
