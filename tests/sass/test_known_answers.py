"""The self-test's paper values hold only if every target's code has just these counted instructions."""
import re
from collections import Counter

from meaning import access_of, work_of

READ, WRITE, ATOMIC = 1, 2, 3
# What one pass of a thread through the code counts for. Accesses are (directions, bytes): how many.
STATIC_WORK = {
    "add_one": {"fadd": 1, (READ, 4): 1, (WRITE, 4): 1},
    "precisions": {"fadd": 1, "fmul": 1, "ffma": 2, "dadd": 1, "dmul": 1, "dfma": 1, "fp16_flops": 4, "dp4a_ops": 8,
                   (READ, 4): 1, (WRITE, 16): 1},
    "divergent": {"ffma": 1, "fadd": 1, (READ, 4): 1, (WRITE, 4): 1},
    "scattered": {(READ, 4): 2, (READ, 1): 1, (ATOMIC, 4): 1, (WRITE, 4): 1},
    "cooperating": {(READ, 4): 2, (WRITE, 4): 1},
    "tensor_fp16": {"tensor_fp16_acc32": 64, (READ, 16): 1, (WRITE, 16): 1},
    "tensor_mixed": {"tensor_bf16": 128, "tensor_tf32": 64, "tensor_int8": 256, (READ, 16): 1, (WRITE, 16): 1},
}
FIRST_TARGETS = {"tensor_fp16": 75, "tensor_mixed": 80}
COUNTED = re.compile(r"[fd](add|mul|fma)|fp16_flops|dp4a_ops|tensor_.*")


def static_work(kernel):
    work = Counter()
    for line in kernel.lines:
        if access := access_of(line):
            work[access["directions"], access["bytes"]] += 1
        work.update({name: amount for name, amount in work_of(line).items() if COUNTED.fullmatch(name)})
    return dict(work)


def test_each_target_has_the_expected_instructions(target):
    expected = {name: work for name, work in STATIC_WORK.items() if target.sm >= FIRST_TARGETS.get(name, 0)}
    assert {name: static_work(target.kernels[name]) for name in expected} == expected
