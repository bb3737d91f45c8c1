"""Limiters and advice on kernels that were each built around one limit."""
import json
import subprocess

import pytest

# Each kernel of course.cu, and the rule that its planted fault must bring first.
PLANTED = {"transpose_tile": "bank_conflicts", "reduce": "divergence", "matmul": "rereads",
           "sum_atomic": "atomic_collisions", "scale_low_occupancy": "low_occupancy"}


def as_json(cuprobe, profiled):
    return json.loads(subprocess.check_output([cuprobe, "report", profiled.report, "--format", "json"]))


def test_the_wards_limiters(profile, compiled):
    ward = profile(compiled("ward", "-lineinfo"))
    wanted = [line.split("\t") for line in ward.output.splitlines()]
    wrong = [(kernel, launch["limiter"]) for (kernel, limiters), launch in zip(wanted, ward.launches, strict=True)
             if launch["limiter"] not in limiters.split("|")]
    assert len(wrong) <= len(wanted) / 10, wrong


@pytest.mark.parametrize("kernel, rule", PLANTED.items())
def test_a_planted_fault_comes_first_and_goes_when_mended(cuprobe, profile, compiled, kernel, rule):
    slow, mended = (as_json(cuprobe, profile(compiled("course", "-lineinfo", f"-DV={v}"))) for v in (0, 1))
    first = next(advice for advice in slow["advice"] if advice["short_name"] == kernel)
    assert (first["rule"], first["file"].endswith("course.cu")) == (rule, True)
    assert rule not in [advice["rule"] for advice in mended["advice"] if advice["short_name"] == kernel]


def test_a_debug_build_is_warned_of(profile, compiled):
    assert "built with -G" in profile(compiled("kernels", "-G")).summary
    assert "built with -G" not in profile(compiled("ward", "-lineinfo")).summary
