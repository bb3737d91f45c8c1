"""The copies of the passes after the work pass, against nvdisasm's reading of them and of their originals."""
import re
from itertools import pairwise
from pathlib import Path

import pytest
from audit import REWRITTEN, rewrite
from listing import is_valid, kernels_of
from scheduling import scheduling_faults
from trampolines import damage_by, registers_in, trampolines_of

TARGETS = pytest.mark.parametrize("target", [75, 90, 120], indirect=True)


def copies_of(sass_tool, target, name, mode, path):
    plans = rewrite(lambda *arguments: sass_tool(name, *arguments), target.cubin, mode, path)
    copies = {name: copy for name, copy in kernels_of(path).items() if plans[name].outcome == REWRITTEN}
    assert len(copies) >= 0.8 * len(plans)
    return [(target.kernels[name], copy, plans[name]) for name, copy in copies.items()]


@TARGETS
@pytest.mark.parametrize("name", ["banks", "cache"])
def test_trampolines_keep_the_kernels_state_and_schedule(target, sass_tool, tmp_path, name):
    for original, copy, plan in copies_of(sass_tool, target, name, "borrowed", tmp_path / "copy"):
        trampolines = trampolines_of(original, copy)
        used = {name for line in original.lines for name in line.writes}
        assert [fault for each in trampolines.values() for fault in damage_by(each, copy, used, plan.registers)] == []
        assert scheduling_faults(target.sm, original, copy, trampolines) == []


def gist(line):
    """What must stay of an instruction that has moved, and whose spills may have lost R1."""
    text = re.sub(r"`.*|\(\*.*|\.reuse", "", line.text)
    if line.name in ("LDL", "STL"):
        return re.sub(r"\[(R1|UR\d+)\b", "[", text)
    return text.partition(" -0x")[0] if line.name in ("BRX", "BRXU") else text.strip()


def pieces_of(original, copy):
    """For each instruction: where its probes start in the clone, where it stands, and where they end."""
    starts = [copy.targets(site)[0] for site in range(len(original.lines))]
    for old, (start, end) in zip(original.lines, pairwise([*starts, starts[-1] + 1])):
        places = [place for place in range(start, end) if gist(copy.lines[place]) == gist(old)]
        assert places, old.text
        yield start, places[-1], end


def live_before(line):
    return line.marked("[:vx]") | line.load_condition


@TARGETS
@pytest.mark.parametrize("name", ["instructions", "occupancy", "clock"])
def test_a_clone_does_what_its_original_does(target, sass_tool, tmp_path, name):
    for original, copy, _ in copies_of(sass_tool, target, name, "borrowed", tmp_path / "copy"):
        assert all(map(is_valid, copy.lines))
        pieces = list(pieces_of(original, copy))
        kernels_uniforms = {name for line in original.lines for name in line.writes if name.startswith("UR")}
        for site, (old, (start, place, end)) in enumerate(zip(original.lines, pieces)):
            if old.name in ("BRA", "BSSY") or old.name == "CALL" and old.operands[0][0] == "`":
                assert copy.targets(place) == [pieces[each][0] for each in original.targets(site)], old.text
            elif old.name == "RET":
                assert copy.targets(place) == original.targets(site)
            for other in set(range(start, end)) - {place}:
                line, there = copy.lines[other], original.lines[site + (other > place)]
                results = set(registers_in(line.operands[0]))
                if line.name == "R2UR":
                    assert not results & kernels_uniforms
                elif site and name != "instructions" and line.name in ("ISETP", "VOTE"):
                    assert not results & live_before(there), f"{line.text} before {there.text}"


def loop_around(kernel, name):
    loops = [[gist(each) for each in kernel.lines[start:end + 1]]
             for end, line in enumerate(kernel.lines) if line.name == "BRA" for start in kernel.targets(end)]
    return min((loop for loop in loops if name in "".join(loop)), key=len)


@pytest.fixture(params=["90a", "100a", "120a"])
def waiting(request, sass_tool, cubin_of, nvdisasm, tmp_path):
    """Gives a kernel with loops that wait, a pass's copy of it, and that pass's plan."""
    cubin = cubin_of(Path(__file__).with_name("waiting.cu"), request.param)

    def rewritten(name):
        plans = rewrite(lambda *arguments: sass_tool(name, *arguments), cubin, "borrowed", tmp_path / "copy")
        parts = kernels_of(cubin, life_ranges=True), kernels_of(tmp_path / "copy"), plans
        return [part["waiting"] for part in parts]
    return rewritten


def test_loops_that_wait_are_not_counted_at_the_pace_of_probes(waiting):
    original, copy, plan = waiting("instructions")
    for name in ("TRYWAIT", "TRY_ALLOC"):
        assert loop_around(copy, name) == loop_around(original, name)
    counted = [line.text for site, line in enumerate(original.lines) if site in plan.terms]
    assert [sum(name in text for text in counted) for name in ("TRYWAIT", "TRY_ALLOC")] == [1, 0]


def test_tries_for_registers_cost_one_instruction_each(waiting):
    original, copy, _ = waiting("occupancy")
    addition, *loop = loop_around(copy, "TRY_ALLOC")
    [tries] = set(registers_in(addition))
    assert loop == loop_around(original, "TRY_ALLOC")
    assert re.fullmatch(rf"UIADD3 {tries}, (UPT, UPT, )?{tries}, {len(loop):#x}, URZ", addition)
    assert not any(tries in line.writes for line in original.lines)
    exits = sum(line.name == "EXIT" for line in original.lines)
    assert [line.name for line in copy.lines if tries in line.operands] == ["R2UR", "UIADD3", *["MOV", "R2UR"] * exits]
