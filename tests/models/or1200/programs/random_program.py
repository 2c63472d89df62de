#!/usr/bin/env python3
"""Print a seeded random OR1K program: usage: random_program.py SEED"""

import sys

from xorshift import Rng

# Scratch registers. Of the others, r13 counts, r15 is the data base and r23 the checksum.
WORK = [3, 4, 5, 6, 7, 8, 11, 12]


def instruction(rng: Rng, span: int, memory_share: int) -> str:
    d, a, b = (f"r{rng.pick(WORK)}" for _ in range(3))
    roll = rng.below(100)
    if roll < memory_share:
        op, size = rng.pick(
            [("lwz", 4)] * 4
            + [("sw", 4)] * 3
            + [("lhz", 2), ("lhs", 2), ("lbz", 1), ("lbs", 1), ("sh", 2), ("sb", 1)]
        )
        offset = rng.below(span if rng.below(4) == 0 else 256) // size * size
        return (
            f"l.{op} {d}, {offset}(r15)"
            if op[0] == "l"
            else f"l.{op} {offset}(r15), {a}"
        )
    if roll < memory_share + 4:
        return f"l.mul {d}, {a}, {b}"
    if roll == 99:
        return f"l.divu {d}, {a}, r13"
    if roll % 3 == 0:
        return f"l.{rng.pick(['addi', 'xori', 'ori'])} {d}, {a}, {rng.below(30000)}"
    if roll % 7 == 0:
        return f"l.{rng.pick(['slli', 'srli', 'srai'])} {d}, {a}, {rng.below(8)}"
    return f"l.{rng.pick(['add', 'sub', 'xor'])} {d}, {a}, {b}"


def program(seed: int) -> list[str]:
    rng = Rng(seed)
    span, share = rng.pick([2048, 12288, 32000]), rng.pick([15, 30, 45])
    functions = rng.pick([6, 20, 48])
    out = [
        ".text",
        ".global main",
        "main:",
        "l.ori r21, r9, 0",
        "l.movhi r15, 0x10",
        "l.movhi r23, 0",
    ]
    out += [f"l.ori r{r}, r0, {rng.below(65536)}" for r in WORK]
    out += [f"l.ori r13, r0, {600 // functions}", "outer:"]
    for _ in range(functions * 2):
        out += [f"l.jal f{rng.below(functions)}", instruction(rng, span, share)]
    out += [
        "l.addi r15, r15, 68",
        "l.addi r13, r13, -1",
        "l.sfne r13, r0",
        "l.bf outer",
        "l.nop",
    ]
    out += ["l.jr r21", "l.ori r11, r23, 0"]
    for f in range(functions):
        out.append(f"f{f}:")
        blocks = 3 + rng.below(10)
        for block in range(blocks):
            out.append(f"f{f}_{block}:")
            out += [instruction(rng, span, share) for _ in range(1 + rng.below(9))]
            test = rng.pick(["gtu", "lts", "geu", "les"])
            out += [
                f"l.sf{test} r{rng.pick(WORK)}, r{rng.pick(WORK)}",
                f"l.{rng.pick(['bf', 'bnf'])} f{f}_{min(blocks, block + 2)}",
                instruction(rng, span, share),
            ]
        out += [
            f"f{f}_{blocks}:",
            f"l.add r23, r23, r{rng.pick(WORK)}",
            "l.jr r9",
            instruction(rng, span, share),
        ]
    return out


if __name__ == "__main__":
    print("\n".join(program(int(sys.argv[1]))))
