"""
The scheduling rules. A GPU does not wait for a result by itself: one with a fixed latency needs enough
stall cycles before its use, and a late one a wait on its scoreboard. This follows every path through a
rewritten kernel and reports where a probe breaks a rule. What the kernel does among itself is taken as right.
"""
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from listing import NO_SCOREBOARD, Kernel, Line
from trampolines import Trampoline

SCOREBOARD_DELAY = 2
MATRIX_LATENCY = LONGEST_LATENCY = 34
MATRIX_READ_CYCLES = 8
MEMORY = r"LD(?!CU).*|ST.*|ATOM.*|REDG?|T[ELX].*|SU.*|SHFL|MATCH|MOVM|QSPC"
SPECIAL = r"MUFU|F2[FI]|I2F|FRND|POPC|FLO|BREV|FCHK"
DOUBLE = r"D(ADD|MUL|FMA|SETP)"
LATE_PRODUCTS = {70: ("HMMA",), 75: ("HMMA", "IMMA", "BMMA"), 103: ("IMMA",)}

Flight = tuple[bool, bool, int | str]  # is a probe's; is a result, not an operand; its scoreboard, or else its unit


@cache
def late_unit(sm: int, name: str, for_result: bool) -> str:
    """Instructions of one unit finish in order, so one scoreboard can serve several. "" if the latency is fixed."""
    if re.fullmatch(MEMORY, name):
        return name if for_result else "memory"
    if re.fullmatch(SPECIAL, name):
        return "special"
    if re.fullmatch(DOUBLE, name):
        return "" if sm in (90, 100) else "double"
    is_late = re.fullmatch(r"S2R|B2R|BMOV|DMMA|.GMMA", name) or name in LATE_PRODUCTS.get(sm, ())
    return name if is_late else ""


def latency(sm: int, producer: Line, register: str, consumer: Line) -> int:
    """No less than ptxas leaves between the two, as test_audit.py confirms."""
    if producer.name.endswith("MMA"):
        return MATRIX_LATENCY
    if register[0] == "U":
        return 15 if producer.name == "R2UR" or register[1] == "P" else 12
    if register[0] == "P":
        return 14 if producer.name in ("DSETP", "HSETP2") else 13
    if producer.name[0] in "DH" or producer.name == "CS2R":
        return 12
    return 8 if sm <= 75 and late_unit(sm, consumer.name, False) else 6


@dataclass
class State:
    """Cycles count from the start of the basic block."""
    sm: int
    now: int = 0
    flights: dict[Flight, set[str]] = field(default_factory=dict)
    # By register, for fixed latencies: (cycle, instruction, is a probe's, is a result).
    recent: dict[str, set[tuple[int, Line, bool, bool]]] = field(default_factory=dict)
    scoreboard_set_at: dict[int, int] = field(default_factory=dict)

    def absorb(self, earlier: "State") -> bool:
        """Takes in the state at the end of a block that leads here. True if that brought news."""
        before = self.size()
        for flight, registers in earlier.flights.items():
            self.flights.setdefault(flight, set()).update(registers)
        for register, uses in earlier.recent.items():
            for cycle, line, is_probe, is_result in uses:
                if earlier.now - cycle < LONGEST_LATENCY:
                    self.recent.setdefault(register, set()).add((cycle - earlier.now, line, is_probe, is_result))
        return self.size() > before

    def size(self) -> int:
        return sum(map(len, self.flights.values())) + sum(map(len, self.recent.values()))

    def wait(self, line: Line) -> None:
        mask = line.wait_mask
        if line.name == "DEPBAR" and line.operands[1:2] == ["0x0"]:
            mask |= 1 << int(line.operands[0][-1])
        for flight in list(self.flights) if mask else []:
            scoreboard = flight[2]
            if isinstance(scoreboard, int) and mask >> scoreboard & 1 and (
                    self.now - self.scoreboard_set_at.get(scoreboard, -SCOREBOARD_DELAY) >= SCOREBOARD_DELAY):
                del self.flights[flight]

    def late_faults(self, line: Line, is_probe: bool, ready: set[str]) -> Iterator[str]:
        for (of_probe, is_result, _), registers in self.flights.items():
            touched = registers & line.writes | registers & line.reads if is_result else registers & line.writes
            if not is_probe and not of_probe:
                registers -= touched
            elif early := touched if of_probe else touched - (ready - line.writes):
                yield f"does not wait for the late {'result in' if is_result else 'read of'} {min(early)}"

    def fixed_faults(self, line: Line, is_probe: bool) -> Iterator[str]:
        for register in line.reads | line.writes:
            for cycle, other, of_probe, is_result in self.recent.get(register, ()):
                if not (is_probe or of_probe) or not (is_result or register in line.writes):
                    continue
                needed = latency(self.sm, other, register, line) if is_result else MATRIX_READ_CYCLES
                if self.now - cycle < needed:
                    yield f"comes {self.now - cycle} cycles after {other.text}, not {needed}"

    def fly(self, line: Line, is_probe: bool, is_result: bool, scoreboard: int, registers: set[str]) -> None:
        unit = late_unit(self.sm, line.name, is_result)
        if scoreboard != NO_SCOREBOARD:
            self.scoreboard_set_at[scoreboard] = self.now
            registers = registers | self.flights.pop((False, is_result, unit), set())
        place: int | str = unit if scoreboard == NO_SCOREBOARD else scoreboard
        self.flights.setdefault((is_probe, is_result, place), set()).update(registers)

    def issue(self, line: Line, is_probe: bool) -> None:
        write, read = line.write_scoreboard, line.read_scoreboard
        is_late = bool(late_unit(self.sm, line.name, True)) or write != NO_SCOREBOARD
        for register in line.writes:
            self.recent[register] = set() if is_late else {(self.now, line, is_probe, True)}
        if is_late:
            operands = {name for name in line.reads if name[0] == "R"}
            self.fly(line, is_probe, False, write if read == NO_SCOREBOARD else read, operands)
            self.fly(line, is_probe, True, write, line.writes)
        elif line.name.endswith("MMA"):
            for register in line.reads:
                self.recent.setdefault(register, set()).add((self.now, line, False, False))
        self.now += line.stall

    def run(self, line: Line, is_probe: bool, ready: set[str]) -> Iterator[str]:
        """`ready`: operands that need no wait, as the displaced instruction made none for them."""
        self.wait(line)
        for fault in (*self.late_faults(line, is_probe, ready), *self.fixed_faults(line, is_probe)):
            yield f"{line.text} {fault}"
        self.issue(line, is_probe)


def ends_block(line: Line) -> bool:
    return line.name in ("BRA", "BRX", "BRXU", "CALL", "RET", "EXIT")


def falls_through(line: Line) -> bool:
    is_conditional = bool(line.guard) or re.match(r"[!~]?U?(P[0-6T]|R\w+,)", line.text.partition(" ")[2]) is not None
    return not ends_block(line) or line.name == "CALL" or is_conditional or bool({"DIV", "CONV"} & set(line.modifiers))


def block_starts(kernel: Kernel) -> list[int]:
    ends = [index for index, line in enumerate(kernel.lines) if ends_block(line)]
    starts = {0} | {start for end in ends for start in (end + 1, *kernel.targets(end))}
    return sorted(starts - {len(kernel.lines)})


def successors(kernel: Kernel, last: int) -> list[int]:
    line = kernel.lines[last]
    if line.name == "RET":
        return [index + 1 for index, other in enumerate(kernel.lines) if other.name == "CALL"]
    return (kernel.targets(last) if ends_block(line) else []) + [last + 1] * falls_through(line)


def run_site(state: State, line: Line, trampoline: Trampoline | None) -> Iterator[str]:
    if not trampoline:
        yield from state.run(line, False, set())
        return
    displaced = trampoline.displaced
    for line in trampoline.lines[:-1] if ends_block(displaced) else trampoline.lines:
        yield from state.run(line, line is not displaced, displaced.reads)


def scheduling_faults(sm: int, original: Kernel, copy: Kernel, trampolines: dict[int, Trampoline]) -> list[str]:
    starts = block_starts(original)
    ends = dict(zip(starts, [*starts[1:], len(original.lines)]))
    entries = {start: State(sm) for start in starts}
    waiting, faults = set(starts), set()
    while waiting:
        waiting.remove(start := min(waiting))
        state = State(sm)
        state.absorb(entries[start])
        for site in range(start, ends[start]):
            faults |= {f"{site * 16:#x}: {fault}" for fault in run_site(state, copy.lines[site], trampolines.get(site))}
        waiting |= {later for later in successors(original, ends[start] - 1)
                    if later in entries and entries[later].absorb(state)}
    return sorted(faults)
