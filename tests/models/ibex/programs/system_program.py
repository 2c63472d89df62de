#!/usr/bin/env python3
"""Print a seeded random program for a whole Ibex: usage: system_program.py SEED FEATURE...

The features are those of FEATURES. The program is complete with its own vectors, and reports a
checksum of its registers and of all that its trap handlers saw.
"""

import sys
from collections.abc import Callable

from random_program import WORK, instruction
from xorshift import Rng

# s0 is the data base, s2 counts, s3 is the checksum, and t5 is where an exception resumes.
# The handlers of exceptions, interrupts and the NMI have t6, gp and tp to themselves.
FRAME = """
.section .vectors, "ax"
.option norvc
vectors: j exception
.rept 6
j interrupt
.endr
j timer
.rept 23
j interrupt
.endr
j nmi
.option rvc
.global _start
_start: j main
.text
exception:
.irp csr, mcause, mtval, mepc, mstatus, 0x7c0
csrr t6, \\csr
slti x0, t6, 2
add s3, s3, t6
.endr
csrw mepc, t5
csrr t6, mcause
addi t6, t6, -8
bnez t6, 1f
li t6, 0x1800
csrs mstatus, t6
1: mret
timer: li gp, 0x30000
lw gp, 0(gp)
addi gp, gp, 1500
csrrw t6, mscratch, t6
li t6, 0x30000
sw gp, 8(t6)
csrrw t6, mscratch, t6
interrupt: csrr gp, mcause
add s3, s3, gp
csrr gp, mip
add s3, s3, gp
mret
nmi: csrr tp, mepc
add s3, s3, tp
mret
.balign 64
guarded:
.rept 5
c.addi a0, 1
xori a0, a0, 0x123
.endr
ret
.data
.balign 4096
data: .zero 4096
.text
main: li sp, 0x1f0000
la s0, data
csrsi 0x7c0, 1
"""

FAULTY = [0, 0xFFFFD, 0xFFFFE, 0xFFFFF, 0x1FFFFD, 0x1FFFFE, 0x1FFFFF, 0x30010, 0x3000E]
COUNTERS = [0xB00, *range(0xB02, 0xB0E), 0xB80, 0xB82, 0xB83, 0xB8A]
OTHER_CSRS = [
    0x301,
    0x306,
    0x30A,
    0x310,
    0x31A,
    0x320,
    0x323,
    0x32C,
    0x32D,
    0x341,
    0x342,
    0x343,
]
OTHER_CSRS += [0x344, 0x7C0, 0x7C1, 0xF11, 0xF12, 0xF14, 0xF15, 0x757, 0x3A2, 0x3B7]
MISSING_CSRS = [0x100, 0x180, 0x302, 0x3A4, 0x3C0, 0x7A0, 0x7B0, 0xB01, 0xC01]


def report(register: str) -> list[str]:
    return [f"slti x0, {register}, 2", f"add s3, s3, {register}"]


def access(rng: Rng, base: str, offset: int) -> str:
    return f"{rng.pick(['lw', 'lw', 'sw', 'sw', 'lh', 'sh', 'lbu'])} {rng.pick(WORK)}, {offset}({base})"


def follower(rng: Rng) -> list[str]:
    """What stands in the pipeline behind an access that may fail."""
    options = ["j 8f", "beq a0, a0, 8f", "ecall", "fence.i", "csrr t3, minstret"]
    return [rng.pick([*options, instruction(rng, 50, False)] * 2), "nop", "8:"]


def bus_errors(rng: Rng) -> list[str]:
    if rng.below(4):
        address = rng.pick(FAULTY)
        # A store that ends in the RAM's first word would overwrite the vectors.
        line = "lw a1, 0(t3)" if address >> 4 == 0xFFFF else access(rng, "t3", 0)
        return [f"li t3, {address}", line, *follower(rng)]
    # The last halfword of the RAM starts a 32-bit instruction, or is a whole one.
    last = [f"li t3, {rng.pick([0x00130001, 0x00010001, 0x8F020001, 0x00000013])}"]
    last += ["li t4, 0x1ffffc", "sw t3, 0(t4)"]
    return [*last, f"li t3, {rng.pick([0, 2, 0x1FFFFC, 0x1FFFFE, 0x20000])}", "jr t3"]


def pmp(rng: Rng) -> list[str]:
    roll = rng.below(10)
    if roll < 2:
        first, second = rng.pick(
            [("data", "data"), ("guarded", "data"), ("guarded", "guarded")]
        )
        lines = ["csrw pmpcfg0, x0"]
        for region, base in enumerate([first, first, second, second]):
            lines += [f"la t3, {base} + {4 * rng.below(8)}", "srli t3, t3, 2"]
            lines += [f"csrw pmpaddr{region}, t3"]
        # Regions 0 and 2 are never the top of a range, which could then cover the handlers.
        config = sum(
            (rng.below(8) | rng.pick(modes) << 3 | rng.pick([0, 0x80, 0x80]))
            << 8 * region
            for region, modes in enumerate([[0, 2], [1, 2, 3], [0, 2], [1, 2, 3]])
        )
        return [
            *lines,
            f"li t3, {config}",
            "csrw pmpcfg0, t3",
            "csrr t3, pmpcfg0",
            *report("t3"),
        ]
    if roll < 4:
        return [f"jal guarded + {rng.pick([0, 2, 6, 8, 12, 14, 18, 20])}"]
    if roll == 4:
        modify = [
            "li t3, 0x1800",
            "csrc mstatus, t3",
            "li t3, 0x20000",
            "csrs mstatus, t3",
        ]
        return [*modify, access(rng, "s0", rng.below(32)), "csrc mstatus, t3"]
    if roll == 5 and rng.below(12) == 0:
        return [f"csrrwi t3, 0x747, {rng.pick([0, 2, 4, 6])}", *report("t3")]
    return [access(rng, "s0", rng.below(32)), *follower(rng)]


def user_mode(rng: Rng) -> list[str]:
    roll = rng.below(8)
    if roll < 3:
        enter = ["csrci mstatus, 8", "la t3, 8f", "csrw mepc, t3", "li t3, 0x1800"]
        return [
            *enter,
            "csrc mstatus, t3",
            "li t3, 0x80",
            "csrs mstatus, t3",
            "mret",
            "8:",
        ]
    if roll == 3:
        return ["li t3, 0x200000", f"{rng.pick(['csrs', 'csrc'])} mstatus, t3"]
    if roll == 4:
        return (
            ["csrci mstatus, 8", "csrw mepc, t5", "mret"] if rng.below(2) else ["dret"]
        )
    if roll == 5:
        return (
            ["csrw mepc, t5", "9: la t5, 7f", "mret", "7:"]
            if rng.below(2)
            else ["ebreak"]
        )
    return ["ecall"]


def registers(rng: Rng) -> list[str]:
    roll = rng.below(10)
    if roll < 5:
        return [f"csrr t3, {rng.pick(COUNTERS) + rng.pick([0, 0x100])}", *report("t3")]
    number = rng.pick(rng.pick([COUNTERS, OTHER_CSRS, OTHER_CSRS, MISSING_CSRS]))
    operation = rng.pick(["csrrw", "csrrs", "csrrc", "csrrc"])
    lines = [f"{operation} t3, {number}, {rng.pick([*WORK, 'x0'])}", *report("t3")]
    return [*lines, f"csrr t3, {number}", *report("t3"), "csrsi 0x7c0, 1"]


def interrupts(rng: Rng) -> list[str]:
    enables = [f"li t3, {rng.below(1 << 28) << 3 | 0x80}", "csrw mie, t3"]
    return rng.pick(
        [enables, ["csrci mstatus, 8"], ["wfi"], *[["csrsi mstatus, 8"]] * 3]
    )


def code_size(rng: Rng) -> list[str]:
    roll = rng.below(8)
    work = 2 + rng.below(6)  # a0 to a5, as a compressed instruction names them
    if roll < 2:
        kind = rng.pick([0x8000, 0x8400, 0x8800, 0x8C00])
        return [f".2byte {kind | rng.below(4) << 5 | work << 2}"]
    if roll == 2:
        kind = rng.pick([0x9C41, 0x9C61])
        return [f".2byte {kind | work << 7 | rng.below(8) << 2}"]
    if roll == 3:
        return [
            f".2byte {rng.pick([0xAC22 | 1 << 7, 0xAC62 | 3 << 7]) | (4 + rng.below(4)) << 2}"
        ]
    operands = rng.below(16) << 4 | rng.below(4) << 2
    pop = rng.pick([0xBA02, 0xBC02, 0xBE02])
    # At the edge of the RAM, a sequence fails part of the way through.
    stack = rng.pick([0x1F0000] * 6 + [0x1F0002, 0x100000 + 0x100004])
    lines = [f"li sp, {stack}", "la ra, 8f", f".2byte {0xB802 | operands}"]
    return [*lines, instruction(rng, 30, False), f".2byte {pop | operands}", "8:"]


def changing_code(rng: Rng) -> list[str]:
    """Rewrites an instruction just ahead, which runs in its old or its new form."""
    lines = ["la t3, 8f", "slli t4, s2, 4", "ori t4, t4, 5", "sh t4, 2(t3)"]
    lines += rng.pick([["fence.i"], *[["nop"] * rng.below(8)] * 5])
    return [*lines, ".option push", ".option norvc", "8: addi a0, a0, 0", ".option pop"]


def illegal(rng: Rng) -> list[str]:
    words = [
        0x0005202F,
        0x0000200F,
        0x10200073,
        0x12000073,
        0x02051513,
        0x00003503,
        0x00004073,
    ]
    return [
        rng.pick(
            [f".4byte {rng.pick(words)}", f".2byte {rng.pick([0, 0x6108, 0x9D01])}"]
        )
    ]


FEATURES: dict[str, Callable[[Rng], list[str]]] = {
    "bus_errors": bus_errors,
    "pmp": pmp,
    "user_mode": user_mode,
    "registers": registers,
    "interrupts": interrupts,
    "code_size": code_size,
    "changing_code": changing_code,
    "illegal": illegal,
}


def open_memory(locks_down: bool) -> list[str]:
    """Regions 4 and 5 let both modes execute the code, and reach all else."""
    lines = ["csrwi 0x747, 4", "li t3, 0x41fff", "csrw pmpaddr4, t3", "li t3, -1"]
    lines += ["csrw pmpaddr5, t3"]
    if not locks_down:
        return [*lines, "li t3, 0x1f00", "csrw pmpcfg1, t3"]
    lines += ["li t3, 0x9d", "csrw pmpcfg1, t3", "csrwi 0x747, 5"]
    return [*lines, "li t3, 0x1e9e", "csrw pmpcfg1, t3"]


def program(seed: int, features: list[str]) -> list[str]:
    rng = Rng(seed)
    out = [FRAME, "la t5, 1f", *open_memory("pmp" in features and seed % 3 == 0), "1:"]
    out += [f"li {register}, {rng.below(1 << 28)}" for register in WORK]
    if "interrupts" in features:
        out += ["li t3, 0x7fff0888", "csrw mie, t3", "csrsi mstatus, 8"]
    out += ["li s2, 6", "slti x0, x0, 5", "again:"]
    for item in range(40 + rng.below(80)):
        out += [
            f"la t5, after{item}",
            *FEATURES[rng.pick(features)](rng),
            f"after{item}:",
        ]
        out += [f"la t5, end{item}"]
        out += [instruction(rng, 30, False) for _ in range(rng.below(6))]
        out += [f"end{item}: add s3, s3, {rng.pick(WORK)}"]
    out += ["addi s2, s2, -1", "bnez s2, again", "slti x0, x0, 16", "slti x0, s3, 2"]
    return [
        *out,
        "la t5, 1f",
        "1: li t3, 0x20008",
        "li t4, 1",
        "sw t4, 0(t3)",
        "2: j 2b",
    ]


if __name__ == "__main__":
    print("\n".join(program(int(sys.argv[1]), sys.argv[2:] or list(FEATURES))))
