"""Counts equal ncu's and the paper values, and the program's results do not change."""
import csv
import re
import subprocess
import sys
from pathlib import Path

import pytest

BENCH = Path(__file__).parents[2] / "bench"
GPT2 = (sys.executable, BENCH / "workloads/gpt2_train.py", "--layers", "2", "--steps", "1")
FROM_START_OFF = ("--profile-from-start", "off")
COUNT_COLUMNS = ("fadd fmul ffma dadd dmul dfma hadd hmul hfma fp16_flops dp4a_ops tensor_fp16_acc16 tensor_fp16_acc32 "
                 "tensor_bf16 tensor_tf32 tensor_fp8_acc16 tensor_fp8_acc32 tensor_fp64 tensor_int8 tensor_int1")
BYTE_COLUMNS = [f"{kind}_{way}_bytes" for kind in ("requested", "sector", "unique") for way in ("read", "write")]


@pytest.fixture(params=[(), ("--replay", "application")], ids=["one-run", "two-runs"])
def way(request):
    """The second way also takes the copies that borrow their registers."""
    return {"options": request.param, **({"CUPROBE_BORROW_REGISTERS": "1"} if request.param else {})}


def assert_matches_ncu(reference, run):
    result = subprocess.run([sys.executable, BENCH / "compare_with_ncu.py", reference, run.table, "0.7"],
                            capture_output=True, text=True)
    print(result.stdout.splitlines()[-1])
    assert result.returncode == 0, result.stdout


def by_name(run):
    return {launch["name"]: launch for launch in run.launches}


def bytes_of(launch):
    return [int(launch[column]) for column in BYTE_COLUMNS]


def test_small_kernels(compiled, profile, plain_output, ncu_counts, way):
    program = compiled("kernels")
    run = profile(program, **way)
    assert run.outputs == {plain_output(program)}
    assert_matches_ncu(ncu_counts("kernels", program), run)
    kernels = by_name(run)
    assert [int(kernels[f"matmul_{kind}"]["flops"]) for kind in ("naive", "tiled", "wmma")] == [2 * 1024 ** 3] * 3
    assert kernels["strided_copy"]["flops"] == "0"
    assert bytes_of(kernels["saxpy"]) == [8 << 24, 4 << 24] * 3
    assert (kernels["saxpy"]["bound"], kernels["matmul_naive"]["roof"]) == ("dram", "l1")
    assert {launch["gaps"] for launch in run.launches} == {""}


def test_every_count(compiled, profile, plain_output, ncu_counts, way):
    program = compiled("every_count")
    run = profile(program, **way)
    assert run.outputs == {plain_output(program)}
    reference = ncu_counts("every_count", program)
    assert_matches_ncu(reference, run)
    assert [column for column in COUNT_COLUMNS.split() + BYTE_COLUMNS
            if not any(int(launch[column]) for launch in run.launches)] == []

    # ncu keeps the sectors of atomics apart from those of loads and stores.
    theirs = list(csv.DictReader(line for line in reference.read_text().splitlines() if line[0] == '"'))[1:]
    for launch, row in zip(run.launches, theirs, strict=True):
        sectors = [int(row[f"l1tex__t_sectors_pipe_lsu_mem_global_op_{op}.sum"].replace(",", ""))
                   for op in ("ld", "st")]
        assert "atomic" in launch["name"] or bytes_of(launch)[2:4] == [32 * count for count in sectors], launch["name"]

    n, kernels = 8192, by_name(run)
    assert bytes_of(kernels["every_width"]) == [31 * n] * 6
    assert bytes_of(kernels["guarded_loads"]) == [2 * n, 4 * n, 8 * n, 4 * n, 8 * n, 4 * n]
    assert bytes_of(kernels["generic_pointer"]) == [2 * n, 6 * n] * 3
    assert bytes_of(kernels["atomic_with_result"]) == [4 * n, 8 * n] * 3
    assert bytes_of(kernels["async_copies"]) == [24 * n, 16 * n] * 3


def test_gpt2_without_api_calls(profile, ncu_counts):
    pytest.importorskip("torch")
    run = profile(*GPT2, options=(*FROM_START_OFF, "--no-api"))
    assert_matches_ncu(ncu_counts("gpt2", *FROM_START_OFF, *GPT2), run)


def test_gpt2(profile, plain_output, ncu_counts, way):
    pytest.importorskip("torch")
    run = profile(*GPT2, **{**way, "options": FROM_START_OFF + way["options"]})
    losses = [re.findall(r"loss \S+", output) for output in (plain_output(*GPT2), *run.outputs)]
    print(losses)
    assert losses[0] and losses == [losses[0]] * len(losses)
    assert_matches_ncu(ncu_counts("gpt2", *FROM_START_OFF, *GPT2), run)
