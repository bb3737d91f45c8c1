"""Counts, end to end: the fake driver interprets the code that the agent rewrote."""

import subprocess

import pytest

BYTES = ("requested_read_bytes", "requested_write_bytes", "unique_read_bytes", "unique_write_bytes")


def output_alone(machine, script):
    return subprocess.check_output(machine.script(script), env=machine.env, text=True)


@pytest.fixture(autouse=True, params=["one run", "two runs"])
def runs(request, machine):
    """Every test here holds both ways of counting to the same counts."""
    machine.counting = ["--every-launch"] if request.param == "one run" else ["--counted-log", "log"]


def counted_output(machine, script, **options):
    output = machine.count(script, **options).stdout
    return (machine.folder / "log").read_text() if "log" in machine.counting else output


@pytest.mark.parametrize("env", [{}, {"CUPROBE_BORROW_REGISTERS": "1"}])
@pytest.mark.parametrize("load", ["kernel", "lazy-kernel"])
@pytest.mark.parametrize("launch", ["launch", "launch-packed"])
def test_exact_counts_and_unchanged_results(machine, env, load, launch):
    script = f"{load} add a grid 3 block 50 {launch} {load} scale b grid 2 block 32 value 7 {launch} {launch} checksum"
    assert counted_output(machine, script, env=env) == output_alone(machine, script)
    assert machine.report.of_launches("fadd", "ffma", *BYTES, "partial") == [
        (150, 0, 600, 600, 608, 608, None), (0, 448, 256, 256, 256, 256, None), (0, 448, 256, 256, 256, 256, None)]
    assert machine.report.warnings == [] and output_alone(machine, script) != output_alone(machine, "checksum")


def test_streams_never_mix_counts(machine):
    machine.count("""kernel scale k takes 30000000 repeat 2 {
                         stream 1 new-data grid 1 value 3 launch
                         stream 2 new-data grid 2 value 5 launch } sync""")
    assert machine.report.of_launches("ffma", "unique_read_bytes") == [(96, 128), (320, 256)] * 2


def test_threads_never_mix_counts(machine):
    threads = " ".join(f"thread {{ stream {n} new-data grid {n} value {n} repeat 20 {{ launch }} }}" for n in (1, 2, 3))
    machine.count(f"kernel scale k takes 200000 {threads} join sync")
    assert sorted(machine.report.of_launches("grid_x", "ffma", "unique_write_bytes")) == [
        (n, 32 * n * n, 128 * n) for n in (1, 2, 3) for _ in range(20)]


def test_each_gpu_context_and_process_counts_its_own(machine):
    machine.count("""fork { kernel add k grid 4 launch sync }
                     lazy-kernel add k launch gpu 1 grid 2 launch sync reset
                     gpu 1 kernel add k grid 3 launch sync""", env={"FAKE_CUDA_GPUS": "2"})
    assert machine.report.of_launches("fadd", "unique_read_bytes") == [(32 * n, 128 * n) for n in (4, 1, 2, 3)]


def test_last_launch_is_counted_without_a_wait_of_the_program(machine):
    machine.count("takes 20000000 launch")
    assert machine.report.of_launches("fadd") == [32]


def test_address_outside_the_allocations_is_partial(machine):
    machine.count("launch foreign-data launch new-data launch sync")
    inside, outside, inside_again = machine.report.launches
    assert inside["partial"] is None and inside_again["partial"] is None
    assert {"unique_read_bytes", "unique_write_bytes"} <= set(outside["partial"].split())
    assert (outside["fadd"], outside["requested_read_bytes"]) == (32, 128)


def test_capture_is_left_alone(machine):
    """The fake driver ends the program, and so causes a warning, at any call that would break a capture."""
    script = """kernel add k stream 1 takes 20000000 launch
                begin-capture launch kernel scale first-seen-in-capture value 2 launch
                thread { stream 2 kernel add beside foreign-data launch } join
                end-capture replay kernel add after launch checksum"""
    assert counted_output(machine, script) == output_alone(machine, script)
    assert machine.report.warnings == []
    launches = machine.report.launches
    assert [(launch["fadd"], launch["ffma"]) for launch in launches if launch["graph"]] == [(32, 0), (0, 64)]
    assert [launch["name"] for launch in launches if not launch["graph"]] == ["k", "beside", "after"]
    assert (launches[0]["fadd"], launches[-1]["fadd"]) == (32, 32)


def test_two_kernels_of_one_name_get_two_rows(machine):
    result = machine.count("""kernel add twin launch kernel scale twin value 2 launch sync unload
                              kernel add twin launch lazy-kernel scale twin launch sync""")
    assert machine.report.of_launches("fadd", "ffma") == [(32, 0), (0, 64)] * 2
    hashes = machine.report.of_launches("code_hash")
    assert hashes[0] == hashes[2] != hashes[1] == hashes[3]
    assert result.stderr.count("twin") >= 2


@pytest.mark.parametrize("load, env, reason", [
    ("kernel unknown-jump k", {}, "instruction"),
    ("kernel add k setenv FAKE_CUDA_REFUSES_CUBINS 1", {}, "CUDA_ERROR_INVALID_IMAGE"),
    ("kernel add k", {"FAKE_CUDA_REFUSES_PTX": "1"}, "CUDA_ERROR_INVALID_PTX"),
    ("kernel add k fill-gpu 0", {}, "CUDA_ERROR_OUT_OF_MEMORY"),
])
def test_kernel_that_cannot_be_counted_runs_untouched(machine, load, env, reason):
    script = f"{load} launch launch checksum"
    assert counted_output(machine, script, env=env) == output_alone(machine, script)
    assert machine.report.of_launches("time_ns", "fadd") == [(2000, None)] * 2
    assert all(reason in text for text in machine.report.of_launches("reason"))


def test_copy_keeps_the_attributes_of_its_original(machine):
    machine.count("kernel add k launch shared 100000 launch launch-badly launch sync")
    assert machine.report.of_launches("fadd") == [32] * 3 and len(machine.report.warnings) == 1


def test_launch_that_never_finishes_hangs_nothing(machine):
    script = """kernel add before launch sync stream 1 kernel add stuck takes forever launch
                stream 2 kernel add beside takes 1000 launch launch print done"""
    assert counted_output(machine, script, env={"CUPROBE_WAIT_MS": "100"}) == "done\n"
    before, stuck, *beside = machine.report.launches
    assert before["fadd"] == 32 and stuck["time_ns"] is None and (stuck["fadd"] == 32 or stuck["reason"])
    assert len(beside) == 2 and all(launch["fadd"] == 32 or launch["reason"] for launch in beside)


def test_only_the_profiled_stretch_is_counted(machine):
    machine.count("kernel scale k value 1 launch start-profiler value 2 launch stop-profiler value 3 launch sync",
                  "--profile-from-start", "off")
    assert machine.report.of_launches("ffma") == [64]


def test_counts_are_handed_over_without_exit_handlers(machine):
    machine.count("launch sync await-flush _exit 0")
    assert machine.report.of_launches("time_ns", "fadd") == [(2000, 32)]


def test_counting_gives_way_when_the_program_needs_all_memory(machine):
    script = "launch sync fill-gpu 1000000 grid 2 launch checksum"
    assert counted_output(machine, script) == output_alone(machine, script)
    roomy, full = machine.report.launches
    assert roomy["fadd"] == 32 and "OUT_OF_MEMORY" in full["reason"] and machine.report.warnings == []


def test_a_forked_worker_that_ends_by_exit_after_a_wait_loses_no_launch(machine):
    machine.count("fork { repeat 3 { launch sync } _exit 0 }")
    assert machine.report.of_launches("time_ns", "fadd") == [(2000, 32)] * 3


def test_another_architecture_gets_times_and_no_second_run(machine):
    assert "again" not in machine.count("launch sync", "--count-from", "sass", env={"FAKE_CUDA_SM": "130"}).stderr
    [launch] = machine.report.launches
    assert (launch["time_ns"], launch["fadd"]) == (2000, None) and "architecture" in launch["reason"]
