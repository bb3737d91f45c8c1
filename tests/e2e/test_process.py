"""The program's streams, exit status, signals and children are its own."""

import fcntl
import os
import pty
import signal
import subprocess
import time
import termios

import pytest

# Waits until the agent's periodic flush has put a launch into the spool.
FLUSHED = "kernel add early launch sync await-flush"


def test_streams_and_status(machine):
    process = machine.start("-o", machine.report.path, *machine.script("cat complain oops launch sync exit 7"),
                            stdin=subprocess.PIPE)
    result = machine.finish(process, "typed\n")
    assert (result.returncode, result.stdout) == (7, "typed\n")
    assert result.stderr.startswith("oops\n") and result.stderr.endswith(f"{machine.report.path}\n")
    assert machine.report.rows("SELECT mode, exit_code, signal FROM runs") == [
        {"mode": "trace", "exit_code": 7, "signal": None}]


def test_command_is_stored_for_a_shell(machine):
    words = ["print", "it's $HOME; `x` *\n", "print", "", "launch", "sync"]
    direct = machine.cuprobe("-o", machine.report.path, machine.program, *words)
    command, = machine.report.column("SELECT command FROM runs")
    assert subprocess.check_output(["/bin/sh", "-c", command], env=machine.env, text=True) == direct.stdout


@pytest.mark.parametrize("command", ["trace", "roofline"])
def test_nothing_of_cuprobe_leaks_in(machine, command):
    def unusual_start():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])

    for probe in (["/bin/grep", "^Sig[BI]", "/proc/self/status"], ["/bin/ls", "/proc/self/fd"]):
        alone = subprocess.check_output(probe, stdin=subprocess.DEVNULL, preexec_fn=unusual_start, text=True)
        result = machine.cuprobe(command, *probe, preexec_fn=unusual_start)
        assert (result.returncode, result.stdout) == (0, alone)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGPIPE])
def test_a_sudden_death_keeps_what_was_flushed(machine, number):
    machine.trace(f"{FLUSHED} raise {number.value}", status=-number)
    assert machine.report.column("SELECT signal FROM runs") == [number]
    assert machine.report.column("SELECT complete FROM processes") == [0]
    assert machine.report.of_launches("name") == ["early"]


@pytest.mark.parametrize("backend", ["cupti", "events"])
@pytest.mark.parametrize("ending, status", [
    *((f"raise {number.value}", -number) for number in (signal.SIGINT, signal.SIGTERM, signal.SIGABRT, signal.SIGSEGV)),
    ("_exit 5", 5), ("exec { exit 4 }", 4)])
def test_any_other_end_loses_no_time(machine, backend, ending, status):
    machine.trace(f"repeat 50 {{ launch }} {ending}", "--backend", backend, status=status)
    assert machine.report.of_launches("time_ns") == [2000] * 50


def test_a_signal_to_the_whole_group_arrives_once(machine):
    process = machine.start("-o", machine.report.path, *machine.script("launch sync" + " await-signal" * 3))
    for number in signal.SIGINT, signal.SIGHUP:
        assert process.stdout.readline() == "ready\n"
        os.killpg(process.pid, number)
        assert process.stdout.readline() == f"signal {number.value}\n"
        time.sleep(0.3)  # for a second one, should it come
    assert process.stdout.readline() == "ready\n"
    process.send_signal(signal.SIGTERM)
    assert process.stdout.readline() == "signal 15\n" and machine.finish(process).returncode == 0


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGUSR1])
def test_signal_is_passed_on(machine, number):
    process = machine.start("-o", machine.report.path, *machine.script("launch sync await-signal exit 9"))
    assert process.stdout.readline() == "ready\n"
    process.send_signal(number)
    result = machine.finish(process)
    assert (result.returncode, result.stdout) == (9, f"signal {number.value}\n")
    assert len(machine.report.launches) == 1


def test_ctrl_c_reaches_the_program_once(machine):
    keyboard, terminal = pty.openpty()
    script = machine.script("launch sync await-signal await-signal")
    process = machine.start("roofline", "--collect", "work", "-o", machine.report.path, *script, stdin=terminal,
                            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0))
    assert process.stdout.readline() == "ready\n"
    os.write(keyboard, b"\x03")
    assert process.stdout.readline() + process.stdout.readline() == "signal 2\nready\n"
    process.terminate()
    result = machine.finish(process)
    os.close(keyboard)
    os.close(terminal)
    assert (result.returncode, result.stdout) == (0, "signal 15\n")
    assert machine.report.of_launches("time_ns", "fadd") == [(2000, 32)] and "measuring" not in result.stderr


def test_closed_stderr_does_not_cost_the_report(machine):
    reader, writer = os.pipe()
    os.close(reader)
    machine.count("launch sync", stderr=writer)
    os.close(writer)
    assert machine.report.of_launches("counts_source") == ["counted"]


def test_children_are_recorded(machine):
    machine.trace("""fork { kernel add forked launch sync }
                     kernel add parent launch sync
                     fork { exec { kernel add executed launch sync } }
                     fork { print no-cuda }
                     launch sync""")
    launches = machine.report.launches
    assert [launch["name"] for launch in launches] == ["forked", "parent", "executed", "parent"]
    processes = {row["id"]: row for row in machine.report.rows("SELECT * FROM processes")}
    forked, parent, executed, _ = (processes[launch["process_id"]] for launch in launches)
    assert len(processes) == 3 and all(row["complete"] for row in processes.values())
    assert forked["parent_pid"] == executed["parent_pid"] == parent["pid"]


def test_child_forked_after_nvtx_but_before_cuda(machine):
    machine.trace("mark before fork { kernel add child launch sync } kernel add parent launch sync")
    assert machine.report.of_launches("name") == ["child", "parent"]
    assert len(set(machine.report.of_launches("process_id"))) == 2
    assert machine.report.column("SELECT count(*) FROM ranges") == [1]


def test_exec_starts_a_new_record_of_the_same_pid(machine):
    machine.trace(f"{FLUSHED} exec {{ kernel add late launch sync }}")
    assert machine.report.of_launches("name") == ["early", "late"]
    assert len(set(machine.report.column("SELECT pid FROM processes"))) == 1


def test_report_without_a_name_goes_to_the_cache(machine):
    result = machine.cuprobe(*machine.script("launch sync"))
    report, = (machine.root / "home/.cache/cuprobe").rglob("*.cuprobe")
    assert str(report) in result.stderr and not os.listdir(machine.folder)


def test_records_are_private_to_the_user(machine):
    result = machine.cuprobe("/bin/sh", "-c", 'umask 0; "$@"; cd "$CUPROBE_AGENT_SPOOL"; /usr/bin/stat -c %a . *', "sh",
                             *machine.script("launch sync"), umask=0)
    assert result.stdout.split() == ["700", "600", "600"]


@pytest.mark.parametrize("backend", ["cupti", "events"])
def test_a_full_disk_costs_records_but_not_the_program(machine, backend):
    mounting = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=64k none "$TMPDIR" && exec "$@"', "sh"]
    env = machine.env | {"PATH": "/usr/bin:/bin"}
    if subprocess.run([*mounting, "true"], env=env, capture_output=True).returncode:
        pytest.skip("cannot mount a small disk")
    result = subprocess.run([*mounting, machine.binary, "--backend", backend, "-o", machine.report.path,
                             *machine.script("launch await-flush repeat 2000 { launch } sync print done exit 3")],
                            env=env, capture_output=True, text=True, timeout=120)
    assert (result.returncode, result.stdout) == (3, "done\n")
    assert 0 < len(machine.report.launches) < 2001 and machine.report.column("SELECT complete FROM processes") == [0]
