"""The events back end, and how `auto` comes to take it."""
import subprocess

import pytest

EVENTS = ("--backend", "events")
WORK = "kernel scale k grid 2 value 7 launch launch-packed value 3 launch checksum"
COLUMNS = ("name", "code_hash", "grid_x", "block_x", "registers", "ffma", "unique_read_bytes", "counts_source")


def backends(machine):
    return machine.report.column("SELECT backend FROM processes")


@pytest.mark.parametrize("way", ["", "find-by dlsym", "find-by default", "find-by runtime", "find-by per-thread"])
@pytest.mark.parametrize("replay", ["kernel", "application"])
def test_counts_and_output_are_those_of_cupti(machine, way, replay):
    expected = machine.count(f"{way} {WORK}", "--replay", replay).stdout, machine.report.of_launches(*COLUMNS)
    machine.env["CUPROBE_CUPTI_PATH"] = ""
    result = machine.count(f"{way} {WORK}", "--replay", replay)
    assert (result.stdout, machine.report.of_launches(*COLUMNS)) == expected
    assert machine.report.of_launches("ffma") == [2 * 32 * 7, 2 * 32 * 7, 2 * 32 * 3]
    assert backends(machine) == ["events"] and "timing with CUDA events, since no CUPTI" in result.stderr


@pytest.mark.parametrize("load", ["kernel", "lazy-kernel", "packed-kernel"])
@pytest.mark.parametrize("hides_names", ["0", "1"])
def test_code_is_found_however_it_was_loaded(machine, load, hides_names):
    machine.count(f"{load} add k launch {load} scale k value 2 launch sync", *EVENTS,
                  env={"FAKE_CUDA_HIDES_NAMES": hides_names})
    assert machine.report.of_launches("name", "fadd", "ffma") == [("k", 32, 0), ("k", 0, 64)]


@pytest.mark.parametrize("ending", ["unload-library", "reset", "reset-primary"])
def test_work_before_and_after_an_unload_or_a_reset(machine, ending):
    machine.count(f"lazy-kernel add k launch takes 30000000 launch {ending} takes 5000 "
                  "lazy-kernel scale k value 2 launch launch", *EVENTS)
    assert machine.report.of_launches("fadd", "ffma") == [(32, 0), (32, 0), (0, 64), (0, 64)]
    assert machine.report.of_launches("time_ns")[1::2] == [30_000_000, 5000]


def test_times_streams_and_calls(machine):
    machine.trace("takes 150000 launch stream 1 takes 7000 launch launch-badly find-by per-thread stream 0 launch sync",
                  *EVENTS)
    launches = machine.report.launches
    assert [launch["time_ns"] for launch in launches] == [150_000, 7000, 7000]
    assert len({launch["stream"] for launch in launches}) == 3
    assert all(launch["start_ns"] >= launch["call_ns"] for launch in launches)
    calls = machine.report.column("SELECT text FROM calls JOIN texts t ON t.id = name_id")
    assert calls.count("cuLaunchKernel") == 4 and "cuCtxSynchronize" in calls
    assert any("short kernels seem longer" in warning for warning in machine.report.warnings)


@pytest.mark.parametrize("blocking, median_ns", [("0", 7000), ("1", 17000)])
def test_the_launch_itself_is_no_part_of_a_time(machine, blocking, median_ns):
    machine.trace("takes 7000 repeat 9 { launch sync }", *EVENTS,
                  env={"FAKE_CUDA_LAUNCH_NS": "10000", "CUDA_LAUNCH_BLOCKING": blocking})
    assert sorted(machine.report.of_launches("time_ns"))[4] == median_ns


def test_a_launch_that_waits_for_its_held_stream_goes_on(machine):
    machine.trace("takes 7000 repeat 3 { launch launch sleep 10 } sync", *EVENTS, env={"FAKE_CUDA_LAUNCH_WAITS": "1"})
    assert machine.report.of_launches("time_ns") == [7000] * 6


def test_transfers_are_those_of_cupti(machine):
    script, query = "upload 640 copy 128 clear 64 checksum", "SELECT kind, bytes, pageable, time_ns FROM transfers"
    machine.trace(script)
    expected = machine.report.rows(query)
    machine.trace(script, *EVENTS)
    assert machine.report.rows(query) == expected and len(expected) == 4


def test_a_graph_is_timed_whole_and_counted_by_kernel(machine):
    script = "stream 1 kernel add k begin-capture launch clear 64 launch end-capture replay replay checksum"
    plain = machine.trace(script).stdout
    assert machine.count(script, *EVENTS).stdout == plain
    launches = machine.report.of_launches("name", "fadd", "time_ns")
    assert sorted(launches, key=str) == [("(CUDA graph)", None, 5001)] * 2 + [("k", 32, None)] * 4


def test_a_capture_in_another_thread_is_not_disturbed(machine):
    machine.trace("launch thread { stream 1 begin-capture launch sleep 350 end-capture } "
                  "stream 2 repeat 5 { launch sleep 50 } join", *EVENTS)
    assert machine.report.of_launches("time_ns") == [2000] * 6


def test_a_launch_that_stands_in_is_not_timed(machine):
    script = "foreign-data launch launch"
    machine.count(script)
    expected = machine.report.of_launches("fadd", "time_source")
    machine.count(script, *EVENTS)
    assert machine.report.of_launches("fadd", "time_source") == expected and (32, "borrowed") in expected


def test_children_threads_and_an_unfinished_kernel(machine):
    machine.trace("fork { launch sync _exit 0 } launch thread { repeat 300 { launch } } "
                  "repeat 300 { launch } join sync takes forever launch", *EVENTS)
    assert machine.report.of_launches("time_ns") == [2000] * 602 + [None]


def test_the_self_test_runs_through_events(machine):
    result = machine.cuprobe("self-test", *EVENTS, env={"CUPROBE_SELF_TEST": "add_one"})
    assert result.returncode == 0 and "passed" in result.stdout, result.stdout


@pytest.mark.parametrize("fault", ["fault-unknown-gpu", "fault-drops"])
def test_a_cupti_without_times_is_passed_over_and_remembered(machine, fault):
    assert "gave no time" in machine.trace("launch", env={"FAKE_CUPTI_FAULT": fault}).stderr
    assert backends(machine) == ["events"] and machine.report.of_launches("time_ns") == [2000]
    assert "gave no time" in machine.trace("launch").stderr
    entry, = (machine.root / "home/.cache/cuprobe/cupti").iterdir()
    entry.write_bytes(b"\xff" * 9)
    machine.trace("launch")
    assert backends(machine) == ["cupti"]


def test_a_trial_that_cannot_run_decides_nothing(machine):
    machine.trace("launch", env={"FAKE_CUDA_REFUSES_PTX": "1"})
    assert backends(machine) == ["cupti"] and not list((machine.root / "home/.cache/cuprobe/cupti").iterdir())


@pytest.mark.parametrize("cache", ["with space", "a:b", "/dev/null/none"])
def test_the_library_finds_a_place_that_the_loader_accepts(machine, cache):
    result = machine.trace("launch", *EVENTS, env={"XDG_CACHE_HOME": str(machine.root / cache)})
    assert machine.report.of_launches("time_ns") == [2000] and "LD_PRELOAD" not in result.stderr


def test_a_damaged_library_is_replaced(machine):
    machine.trace("launch", *EVENTS)
    library, = (machine.root / "home/.cache/cuprobe/preload").iterdir()
    library.write_bytes(library.read_bytes()[:5000])
    machine.trace("launch", *EVENTS)
    assert backends(machine) == ["events"]


def test_a_launcher_that_drops_the_library_is_named(machine):
    result = machine.cuprobe(*EVENTS, "/usr/bin/env", "-u", "LD_PRELOAD", *machine.script("launch"))
    assert result.returncode == 1 and "needs LD_PRELOAD" in result.stderr


def test_a_process_without_cuda_sees_none_and_keeps_its_own_lookups(machine, tmp_path):
    (tmp_path / "next.c").write_text("""
        #define _GNU_SOURCE
        #include <dlfcn.h>
        int puts(const char *text) {
            int (*next)(const char *) = dlsym(RTLD_NEXT, "puts");
            return next(dlsym(RTLD_DEFAULT, "cuLaunchKernel") ? "driver" : "no driver"), next(text);
        }""")
    (tmp_path / "main.c").write_text('#include <stdio.h>\nint main(void) { puts("end"); }')
    subprocess.run("cc -shared -fPIC next.c -o next.so -ldl && cc main.c", shell=True, cwd=tmp_path, check=True)
    result = machine.cuprobe(*EVENTS, "/bin/sh", "-c", f"LD_PRELOAD=$LD_PRELOAD:{tmp_path}/next.so {tmp_path}/a.out")
    assert result.stdout == "no driver\nend\n"


@pytest.mark.parametrize("flags, complaint", [
    (["--backend", "magic"], "auto"), ([*EVENTS, "--cupti", "x"], "uses no --cupti")])
def test_senseless_choices(machine, flags, complaint):
    assert complaint in machine.trace("launch", *flags, status=2).stderr
