import random
import re
from itertools import product

from listing import NO_SCOREBOARD, WORD_BYTES, is_valid, raw_lines, write_words
from meaning import access_of, work_of
from scheduling import falls_through, late_unit

NOT_IN_MEANING = re.compile(r"jump|bank|constant|falls_through|late|predicates")


def decoded(sass_tool, target, path, lines):
    write_words(path, [line.word for line in lines])
    return [{key: int(value) for key, value in (pair.split("=") for pair in row.split())}
            for row, in sass_tool("decode", target.sm, path)]


def disagreements(lines, decodings):
    wrong = []
    for line, facts in zip(lines, decodings, strict=True):
        expected = work_of(line) | access_of(line)
        ours = {key: value for key, value in facts.items()
                if not NOT_IN_MEANING.fullmatch(key) and (key != "pair" or "pair" in expected)}
        if ours != expected:
            wrong.append(f"{line.word:032x} {line.text}: {ours} != {expected}")
    return wrong


def test_compiled_code_decodes_as_nvdisasm_prints_it(target, sass_tool, tmp_path):
    places = [(kernel, index) for kernel in target.kernels.values() for index in range(len(kernel.lines))]
    lines = [kernel.lines[index] for kernel, index in places]
    decodings = decoded(sass_tool, target, tmp_path / "words", lines)
    assert disagreements(lines, decodings) == []
    for (kernel, index), line, facts in zip(places, lines, decodings):
        if constant := re.search(r"\bc\[0x(\w+)\]\[(?:U?R\d+\+)?0x(\w+)\]", line.text):
            assert (facts["bank"], facts["constant"]) == (int(constant[1], 16), int(constant[2], 16)), line.text
        if line.name == "BRA" or line.name == "CALL" and "REL" in line.modifiers and line.operands[0][0] == "`":
            assert [index + 1 + facts["jump"] // WORD_BYTES] == kernel.targets(index), line.text
        assert facts["falls_through"] or not falls_through(line), line.text
        assert all(facts["predicates"] >> int(name[1]) & 1 for name in line.writes if name[0] == "P"), line.text
        if line.write_scoreboard != NO_SCOREBOARD and any(name[0] == "R" for name in line.writes):
            assert facts["late"] and late_unit(target.sm, line.name, True), line.text


def test_variations_of_counted_instructions_decode_as_nvdisasm_prints_them(target, sass_tool, tmp_path):
    seeds = {(line.bits(0, 12), *line.modifiers[:2]): line.word
             for kernel in target.kernels.values() for line in kernel.lines if work_of(line) or access_of(line)}
    generator = random.Random(target.sm)
    words = []
    for word in seeds.values():
        for _ in range(80):
            bits = generator.sample([9, 10, 11, 24, 32, 37, 38, 39, 40, 43, *range(53, 92)], generator.randint(1, 3))
            words.append(word ^ sum(1 << bit for bit in bits))
    lines = [line for line in raw_lines(target.name, tmp_path / "raw", words) if is_valid(line)]
    # Refusing an odd form is safe; misreading one is not.
    known = [(line, facts) for line, facts in zip(lines, decoded(sass_tool, target, tmp_path / "words", lines))
             if "unknown" not in facts]
    assert len(known) > 0.9 * len(lines) > 1000
    assert disagreements(*zip(*known)) == []


def test_each_listed_opcode_is_what_nvdisasm_calls_it(target, sass_tool, tmp_path):
    names = {int(operation): name for operation, name in sass_tool("opcodes", target.sm)}
    unscheduled, pair_of_words = 0x000fc000 << 96 | 0x7000, 1 << 72 | 4 << 73 | 1 << 77 | 1 << 84 | 1 << 90
    words = [unscheduled | operation | form << 9 | uniform << 91 | modifiers
             for operation, form, uniform, modifiers in product(names, (1, 2, 4, 5, 6), (0, 1), (0, pair_of_words))]
    lines = raw_lines(target.name, tmp_path / "raw", words)
    # Volta shares the rows of Turing, but lacks its uniform datapath and most of its products.
    assert len({line.bits(0, 9) for line in lines}) > (0.85 if target.sm > 70 else 0.65) * len(names)
    assert {(names[line.bits(0, 9)], line.name) for line in lines if names[line.bits(0, 9)] not in line.name} == set()


def test_an_opcode_of_another_target_is_refused(target, sass_tool, tmp_path):
    hopper_product, blackwell_add = 0x9f0, 0x24b
    write_words(tmp_path / "words", [blackwell_add if target.sm == 90 else hopper_product, 0])
    assert sass_tool("decode", target.sm, tmp_path / "words") == [["unknown=1"]] * 2
