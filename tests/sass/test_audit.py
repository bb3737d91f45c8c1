"""The audit must notice each kind of damage, and its latencies must be ones that ptxas relies on."""
from dataclasses import replace

import pytest
from audit import faults_of, rewritten_alone
from listing import NO_SCOREBOARD, Kernel
from scheduling import block_starts, late_unit, latency
from trampolines import OPERATION_BITS

STALL, WRITE_SCOREBOARD, READ_SCOREBOARD, WAIT_MASK = (105, 4), (110, 3), (113, 3), (116, 6)


def with_bits(line, place, value):
    first, width = place
    return replace(line, word=line.word & ~((1 << width) - 1 << first) | value << first)


def with_text(line, old, new):
    return replace(line, text=line.text.replace(old, new))


# The probe instructions to damage, how, and a word of the complaint.
DAMAGE = [
    ("IMAD", lambda line: with_bits(line, STALL, 1), "cycles after"),
    ("ISETP", lambda line: with_bits(line, STALL, 6), "cycles after"),
    ("LDG", lambda line: with_bits(line, WRITE_SCOREBOARD, NO_SCOREBOARD), "late result"),
    ("STL", lambda line: with_bits(line, READ_SCOREBOARD, NO_SCOREBOARD), "late read"),
    ("NOP", lambda line: with_bits(line, WAIT_MASK, 0), "does not wait"),
    ("LDL", lambda line: with_text(line, "-0x", "-0x1"), "the kernel loses"),
    ("STL", lambda line: with_text(line, "-0x", "0x"), "the kernel's stack"),
    ("BRA", lambda line: with_bits(line, STALL, 2), "stalls too briefly"),
    ("MATCH", lambda line: with_text(line, "MATCH", "WARPSYNC"), "a probe has"),
]


@pytest.mark.parametrize("target", [86], indirect=True)
def test_damage_is_found(target, sass_tool, tmp_path):
    original = target.kernels["accesses"]
    plan, copy = rewritten_alone(sass_tool, target.cubin, "accesses", "borrowed", tmp_path / "copy")

    def complaints(lines=copy.lines, **changes):
        fresh = Kernel([replace(line) for line in lines], copy.labels)
        return "\n".join(faults_of(target.sm, original, fresh, replace(plan, **changes)))

    assert complaints() == ""
    own = {line.word & OPERATION_BITS for line in original.lines}
    for name, damage, complaint in DAMAGE:
        assert complaint in complaints([damage(line) if line.name == name and line.word & OPERATION_BITS not in own
                                        else line for line in copy.lines]), name
    site = next(index for index, line in enumerate(original.lines) if line.name == "LDG")
    unprobed = [*copy.lines[:site], original.lines[site], *copy.lines[site + 1:]]
    assert "no probe reads the address" in complaints(unprobed)
    assert "counts as" in complaints(terms={})
    assert "start of a basic block" in complaints(blocks={0})
    assert "beyond the 4 registers" in complaints(registers=4)


def uses_of_fixed_results(sm, kernel):
    """(cycles, producer, register, consumer) within basic blocks, where no wait could have added cycles."""
    starts, now, written = set(block_starts(kernel)), 0, {}
    for index, line in enumerate(kernel.lines):
        if index in starts or line.wait_mask:
            written = {}
        for register in line.reads & written.keys():
            yield now - written[register][0], written[register][1], register, line
        is_fixed = line.write_scoreboard == NO_SCOREBOARD and not late_unit(sm, line.name, True) and not line.guard
        written = {name: entry for name, entry in written.items() if name not in line.writes}
        written |= dict.fromkeys(line.writes if is_fixed else (), (now, line))
        now += line.stall


def test_ptxas_itself_waits_no_longer_than_the_rules_ask(target):
    def kind_of_use(register, consumer):
        if register == consumer.guard.lstrip("!"):
            return "guard"
        if register[0] == "U":
            return "U"
        return register[0] + (" late" if late_unit(target.sm, consumer.name, False) else " fixed")

    confirmed = {kind_of_use(register, consumer) for kernel in target.kernels.values()
                 for cycles, producer, register, consumer in uses_of_fixed_results(target.sm, kernel)
                 if cycles <= latency(target.sm, producer, register, consumer)}
    assert confirmed >= {"guard", "R fixed", "R late", "P fixed"} | ({"U"} if target.sm > 70 else set())
