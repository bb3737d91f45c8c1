from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from audit import MODES, REWRITTEN, faults_of, rewrite, rewritten_alone
from listing import WORD_BYTES, Line, kernels_of


def test_every_kernel_is_rewritten_in_both_ways_and_passes_the_audit(target, sass_tool, tmp_path):
    def faults(mode):
        plans = rewrite(sass_tool, target.cubin, mode, tmp_path / mode)
        assert {name: plan.outcome for name, plan in plans.items()} == dict.fromkeys(target.kernels, REWRITTEN)
        return [f"{name}, {mode}, {fault}" for name, copy in kernels_of(tmp_path / mode).items()
                for fault in faults_of(target.sm, target.kernels[name], copy, plans[name])]

    # Code for sm_87 sets its stack pointer only after a prologue, too late for borrowing.
    with ThreadPoolExecutor() as pool:
        assert sum(pool.map(faults, MODES[:1] if target.sm == 87 else MODES), []) == []


@pytest.mark.parametrize("target", [75, 86, 90, 120], indirect=True)
def test_a_copy_leaves_the_other_kernels_out_unless_it_has_mercury_code(target, sass_tool, tmp_path):
    plan, copy = rewritten_alone(sass_tool, target.cubin, "accesses", "spare", tmp_path / "copy")
    assert faults_of(target.sm, target.kernels["accesses"], copy, plan) == []
    assert set(kernels_of(tmp_path / "copy")) == ({"accesses"} if target.sm < 100 else set(target.kernels))


@pytest.mark.parametrize("target", [86, 120], indirect=True)
def test_a_kernel_without_a_stack_pointer_borrows_registers_too(target, sass_tool, tmp_path):
    first, *rest = target.kernels["accesses"].lines
    move = Line(0x000fe20000000f00000000ff00017202, "MOV R1, RZ", first.marks)
    (tmp_path / "assembled").write_bytes(target.cubin.read_bytes().replace(
        first.word.to_bytes(WORD_BYTES, "little"), move.word.to_bytes(WORD_BYTES, "little")))
    plan, copy = rewritten_alone(sass_tool, tmp_path / "assembled", "accesses", "borrowed", tmp_path / "copy")
    assert {line.operands[0][:3] for line in copy.lines if line.name == "STL"} == {"[UR"}
    assert faults_of(target.sm, replace(target.kernels["accesses"], lines=[move, *rest]), copy, plan) == []


@pytest.mark.parametrize("target", [86], indirect=True)
def test_the_self_test_covers_both_ways_to_save_registers(target, sass_tool, tmp_path):
    for name, pointer in [("add_one", "[UR"), ("cooperating", "[R1")]:
        _, copy = rewritten_alone(sass_tool, target.cubin, name, "borrowed", tmp_path / "copy")
        assert {line.operands[0][:3] for line in copy.lines if line.name == "STL" and "-" in line.text} == {pointer}


@pytest.mark.parametrize("target", [75], indirect=True)
def test_a_probe_waits_for_a_uniform_register_that_was_set_just_before(target, sass_tool, tmp_path):
    name = next(name for name, kernel in target.kernels.items()
                if any(line.name == "LDG" and "UR" in line.text for line in kernel.lines))
    _, copy = rewritten_alone(sass_tool, target.cubin, name, "spare", tmp_path / "copy")
    cycles, waits = 0, []
    for line in copy.lines[len(target.kernels[name].lines):]:
        waits += [cycles] * (line.name == "MOV" and line.operands[1].startswith("UR"))
        cycles = 0 if line.name == "BRA" else cycles + line.bits(105, 4)
    assert min(waits) >= 15
