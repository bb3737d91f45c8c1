"""Counting through PTX. The fake driver interprets the copy's PTX, probes and all."""
import json
from pathlib import Path

import pytest

TWINS = Path(__file__).parents[1] / "ptx/twins.ptx"
BYTES = ("requested_read_bytes", "sector_read_bytes", "unique_read_bytes", "requested_write_bytes",
         "sector_write_bytes", "unique_write_bytes")
PASCAL = {"FAKE_CUDA_SM": "61"}


def twin(name, kind=None, ptx=TWINS):
    return f"kernel-with-ptx {kind or name} {name} {ptx}"


def edited(machine, old, new):
    assert old in TWINS.read_text()
    return machine.install_script("edited.ptx", TWINS.read_text().replace(old, new))


@pytest.mark.parametrize("flags", [[], ["--backend", "events"], ["--replay", "application"]])
def test_ptx_gives_the_counts_of_machine_code_and_says_so(machine, run, flags):
    script = f"{twin('add')} grid 3 block 50 launch {twin('scale')} value 7 launch launch value 2 launch checksum"
    run(script, *flags)
    of_sass = machine.report.of_launches("fadd", "ffma", "counts_source", *BYTES)
    assert machine.report.of_launches("gaps") == [None] * 4 and of_sass[1][1] == 7 * 150
    result = run(script, "--count-from", "ptx", *flags)
    assert machine.report.of_launches("fadd", "ffma", "counts_source", *BYTES) == of_sass
    assert set(machine.report.of_launches("gaps", "thread_instructions")) == {("from_ptx", None)}
    assert "Counts are those of the PTX" in result.stderr


def test_sectors_out_of_order_under_a_guard(machine, run):
    run(f"{twin('scattered', 'empty')} block 64 launch sync", "--count-from", "ptx")
    assert machine.report.of_launches(*BYTES[:3]) == [(32 * 4, 2 * 4 * 32, 4 * 32)]


@pytest.mark.parametrize("kind, env", [("add", PASCAL), ("add", {"FAKE_CUDA_SM": "130"}), ("unknown-jump", {})])
def test_ptx_serves_by_itself_where_machine_code_cannot(machine, run, kind, env):
    script = f"{twin('add', kind)} launch launch checksum"
    run(script, env=env)
    assert machine.report.of_launches("fadd", "gaps", "counts_source") == [
        (32, "from_ptx", "counted"), (32, "from_ptx", "inherited")]
    run(script, "--count-from", "sass", env=env, warnings=len(env))
    assert machine.report.of_launches("fadd", "time_ns") == [(None, 2000)] * 2


def test_a_graphs_kernel_is_counted(machine, run):
    run(f"{twin('add')} stream 1 begin-capture launch end-capture replay checksum", "--count-from", "ptx")
    assert machine.report.of_launches("fadd") == [32]


def test_lines_are_the_users_own(machine, run):
    run(f"{twin('add')} launch sync", env=PASCAL)
    lines = json.loads(machine.cuprobe("report", machine.report.path, "--by", "line", "--format", "json").stdout)
    assert {row["line"]: (row["flops"], row["requested_bytes"]) for row in lines["lines"]} == {
        2: (0, 128), 3: (32, 0), 4: (0, 128)}


def test_the_self_test_goes_through_ptx_too(machine):
    result = machine.count(f"{twin('add')} launch sync", env=PASCAL | {"CUPROBE_SELF_TEST": "add_one"})
    assert "checked only by the self-test" in result.stderr and machine.report.of_launches("fadd") == [32]


def test_a_copy_that_may_round_otherwise_never_does_the_real_work(machine, run):
    run(f"{twin('fusable', 'add')} launch host-data grid 2 launch launch launch checksum", env=PASCAL)
    assert machine.report.of_launches("fmul", "time_ns") == [(32, 2000)] + [(None, 2000)] * 3
    assert "might round otherwise" in machine.report.of_launches("reason")[-1]


@pytest.mark.parametrize("old, new, reason", [
    ("sm_50", "sm_35", "its binary carries no PTX for compute_50"),
    ("ld.f32 x", "multimem.ld_reduce.f32 x", "an instruction that cannot be counted: multimem.ld_reduce.f32"),
    ("ld.f32 x, [own]", "call (x), own, (x), prototype", "it calls a function through a pointer"),
    (", .param .u32 value_p", "", "its PTX has other parameters than its machine code"),
    (".entry add(", ".entry other(", "it is not in its module's PTX"),
    (".address_size 64", ".address_size 64 }", "its PTX cannot be read at '}'"),
])
def test_what_cannot_be_counted_is_timed_and_explained(machine, run, old, new, reason):
    run(f"{twin('add', ptx=edited(machine, old, new))} launch checksum", env=PASCAL)
    [(count, time, said)] = machine.report.of_launches("fadd", "time_ns", "reason")
    assert (count, time) == (None, 2000) and "machine code on sm_61, and " in said and reason in said


def test_a_misspelt_source_is_refused(machine):
    assert "--count-from" in machine.count("print ran", "--count-from", "cubin", status=2).stderr


def test_code_that_the_driver_makes_anew_is_counted_from_ptx_or_names_its_target(machine, run):
    family = {"FAKE_CUDA_SM": "121", "FAKE_CUBIN_SM": "120"}
    run(f"{twin('add')} launch checksum", env=family)
    assert machine.report.of_launches("fadd", "gaps") == [(32, "from_ptx")]
    machine.count_twice("kernel blind k launch sync", env=family | {"FAKE_CUDA_IGNORES_SWAP": "1"})
    assert "rebuild it with -arch=sm_121" in machine.report.of_launches("reason")[0]


def test_a_lone_launch_that_prints_is_counted_by_a_copy_that_does_not(machine, run):
    text = TWINS.read_text().replace("    .loc 1 4 0\n", "    call (printed), vprintf, (own, own);\n")
    text += ".extern .func (.param .b32 n) vprintf(.param .b64 format, .param .b64 values);"
    ptx = machine.install_script("prints.ptx", text)
    run(f"{twin('add', ptx=ptx)} launch checksum", env=PASCAL)
    assert machine.report.of_launches("fadd", "time_ns", "counts_source") == [(32, 2000, "counted")]
    for flags, env in ((["--verify"], {}), ([], {"CUPROBE_WATCHDOG_MS": "600000"})):
        run(f"{twin('add', ptx=ptx)} launch checksum", *flags, env=PASCAL | env)
        assert machine.report.of_launches("fadd", "time_source") == [(None, "undisturbed")]
    result = machine.count(f"{twin('add', ptx=ptx)} block 1 host-data launch launch sync", env=PASCAL)
    assert result.stdout == "the copy prints\n" and machine.report.of_launches("time_source")[1] == "borrowed"


@pytest.mark.parametrize("most_stack, count", [(4096, 32), (1024, None)])
def test_a_kernel_that_may_recurse_is_counted_only_with_a_deeper_stack(machine, run, most_stack, count):
    text = TWINS.read_text().replace("    .loc 1 4 0\n", "    @never call again;\n") + ".func again() { call again; }"
    run(f"{twin('add', ptx=machine.install_script('recurses.ptx', text))} launch checksum stack-limit",
        env=PASCAL | {"FAKE_CUDA_MOST_STACK": str(most_stack)})
    assert machine.report.of_launches("fadd", "time_ns") == [(count, 2000)]


def test_ncu_says_that_counts_are_of_ptx_and_not_that_they_are_partial(machine):
    result = machine.cuprobe("ncu", "--metrics", "smsp__sass_thread_inst_executed_op_fadd_pred_on.sum",
                             *machine.script(f"{twin('add')} launch sync"), env=PASCAL)
    assert "1 of 1 launches have the counts of their PTX" in result.stderr and "partial" not in result.stderr
