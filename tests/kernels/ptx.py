"""Runs the integer PTX of cuprobe's own kernels, a thread at a time."""
import itertools
import operator
import re
from pathlib import Path

KERNELS = Path(__file__).parents[2] / "kernels"
OPERAND = re.compile(r"\{.*?\}|\[.*?\]|[^\s,]+")
ARITHMETIC = {
    "mov": lambda a: a, "cvt": lambda a: a, "add": operator.add, "sub": operator.sub, "mul": operator.mul,
    "mad": lambda a, b, c: a * b + c, "div": operator.floordiv, "min": min, "max": max, "and": operator.and_,
    "or": operator.or_, "shl": operator.lshift, "shr": operator.rshift, "not": operator.invert, "popc": int.bit_count,
}


class Memory(dict):
    """Bytes by address. Reading one that nothing wrote is a mistake, except in `zeroed`."""
    zeroed = range(0)

    def __missing__(self, address):
        assert address in self.zeroed, f"{address:#x} is read before it is written"
        return 0

    def put(self, address, data):
        self.update(enumerate(data, address))

    def load(self, address, size):
        assert address % size == 0
        return int.from_bytes(bytes(self[address + i] for i in range(size)), "little")

    def store(self, address, size, value):
        assert address % size == 0
        self.put(address, (value % (1 << 8 * size)).to_bytes(size, "little"))


def fit(value, kind):
    bits = int(kind[1:])
    value %= 1 << bits
    return value - (1 << bits) if kind[0] == "s" and value >> bits - 1 else value


class Kernel:
    def __init__(self, file, name):
        text = re.sub(r"//.*", "", (KERNELS / file).read_text())
        head, body = re.search(rf"\.entry {name}\((.*?)\)\s*\{{(.*?)^\}}", text, re.S | re.M).groups()
        self.parameters = re.findall(r"\.param \.\w+ (\w+)", head)
        self.labels, self.code = {}, []
        for statement in body.split(";")[:-1]:
            labels, guard, opcode, operands = re.fullmatch(r"\s*((?:\w+:\s*)*)(?:@(\S+) )?(\S+)(.*)", statement,
                                                           re.S).groups()
            self.labels |= dict.fromkeys(re.findall(r"\w+", labels), len(self.code))
            if not opcode.startswith("."):
                self.code.append((guard, opcode.split("."), OPERAND.findall(operands)))

    def launch(self, memory, grid, threads, *arguments):
        for y, x, thread in itertools.product(range(grid[1]), range(grid[0]), range(threads)):
            Thread(self, memory, dict(zip(self.parameters, arguments, strict=True)) | {
                "%ctaid.x": x, "%ctaid.y": y, "%nctaid.x": grid[0], "%nctaid.y": grid[1],
                "%ntid.x": threads, "%tid.x": thread}).run()


class Thread:
    def __init__(self, kernel, memory, values):
        self.kernel, self.values, self.spaces = kernel, values, {"global": memory, "local": Memory()}

    def value(self, operand):
        """A name that is no register or parameter is the one local array, which lies at 0."""
        if operand[0] == "[":
            return sum(self.value(part) for part in operand[1:-1].split(" + ")) % (1 << 64)
        if operand[0] == "!":
            return not self.values[operand[1:]]
        if operand[0] == "%":
            return self.values[operand]
        return self.values.get(operand, 0) if operand[0].isalpha() else int(operand, 0)

    def access(self, name, space, kind, operands):
        size = int(kind[1:]) // 8
        registers, place = operands if name == "ld" else operands[::-1]
        registers, start = registers.strip("{}").split(", "), self.value(place)
        if space == "param":
            self.values[registers[0]] = fit(start, kind)
            return
        memory = self.spaces[space]
        assert start % (size * len(registers)) == 0
        for register, address in zip(registers, itertools.count(start, size)):
            if name == "ld":
                self.values[register] = fit(memory.load(address, size), kind)
            else:
                before = memory.load(address, size) if name == "red" else 0
                memory.store(address, size, before + self.value(register))

    def compute(self, name, modifiers, operands):
        kind = modifiers[-1]
        wide = kind[0] + "64" if "wide" in modifiers else modifiers[0] if name == "cvt" else kind
        a = [fit(self.value(operand), wide if index == 2 else kind) for index, operand in enumerate(operands)]
        if name == "setp":
            test = getattr(operator, modifiers[0])(a[0], a[1])
            return ARITHMETIC[modifiers[1]](test, bool(a[2])) if len(a) == 3 else test
        if name == "bfe":
            return fit(a[0] >> a[1], kind[0] + str(a[2]))
        return fit(ARITHMETIC[name](*a), wide)

    def run(self):
        at = 0
        while True:
            guard, (name, *modifiers), operands = self.kernel.code[at]
            at += 1
            if guard and not self.value(guard):
                continue
            if name == "ret":
                return
            if name == "bra":
                at = self.kernel.labels[operands[0]]
            elif name in ("ld", "st", "red"):
                self.access(name, modifiers[0], modifiers[-1], operands)
            elif name == "atom":
                self.access("ld", modifiers[0], modifiers[-1], operands[:2])
                self.access("red", modifiers[0], modifiers[-1], operands[1:])
            else:
                self.values[operands[0]] = self.compute(name, modifiers, operands[1:])
