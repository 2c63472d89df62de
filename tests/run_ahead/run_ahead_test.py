"""Seeded random boards give the same whole result whether or not their cores run ahead.

Usage: run_ahead_test.py SEALSIM PROGRAMS. SEALSIM_FUZZ_SEED and SEALSIM_FUZZ_SCALE choose other
boards and more of them. SEALSIM_REFERENCE names another build to compare with.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SEALSIM = sys.argv.pop(1)
PROGRAMS = Path(sys.argv.pop(1)).absolute()
FIRST_SEED = int(os.environ.get("SEALSIM_FUZZ_SEED", "0"))
BOARDS = 40 * int(os.environ.get("SEALSIM_FUZZ_SCALE", "1"))
RARE_SEEDS = [
    161,  # A counted region is marked while an OR1200 waits for others within a miss.
    204,  # An OR1200's fetch misses while it waits for others within an access.
    1381,  # An OR1200 takes an alarm in the bubble after a branch, which its message names.
]

MIB = 1 << 20
RAM = {"or1k": 0, "riscv32": 0x8000_0000}
DEVICES = 0x4000_0000
CIPHERTEXT = 0x5000_0000
SECOND_RAM = 0x6000_0000
MARKS_REGIONS, USES_DMA, FAULTS = 1, 2, 4


class Board:
    """One or two cores that run neighbour.c, with a DMA controller and perhaps traffic."""

    def __init__(self, seed, folder):
        self.random = random.Random(seed)
        self.parts = {}
        self.layout = self.pick(
            "harts", "harts", "one bus", "one bus", "apart", "one core"
        )
        self.arch = "riscv32" if self.layout == "harts" else self.pick(*RAM)
        self.scheme = self.pick("none", "gcm")
        choices = (
            MARKS_REGIONS * self.one_in(2)
            + USES_DMA * self.pick(0, 1, 1)
            + FAULTS * self.one_in(8)
        )
        self.choices = Path(folder, "choices.bin")
        # The same in either byte order.
        middle = self.random.randrange(256)
        self.choices.write_bytes(bytes([choices, middle, middle, choices]))

        self.add_core("", self.arch, 0, "bus")
        shares_bus = self.layout in ("harts", "one bus")
        self.add_system("", self.arch, ["cpu", "cpu2" if shares_bus else ""])
        self.add_second_core()
        for name in ("noise", "more_noise"):
            if self.one_in(3):
                self.add_traffic(name)
        if self.scheme != "none" and self.one_in(2):
            self.add_tampering()

        self.config = {"version": 1, "components": self.parts}
        if self.one_in(6):
            self.config["max_instructions"] = self.random.randrange(1000, 20_000)
        self.config["max_cycles"] = (
            self.random.randrange(3000, 40_000) if self.one_in(6) else 10**6
        )
        if self.one_in(6):
            self.parts["cpu"] |= {
                "warm_up": str(self.random.randrange(1, 5000)),
                "measure": str(self.random.randrange(1, 9000)),
                "after_measure": self.pick("stop", "finish"),
            }

    def pick(self, *values):
        return self.random.choice(values)

    def one_in(self, chances):
        return self.random.randrange(chances) == 0

    def cache(self, bus):
        return {
            "type": "cache",
            "size": self.pick(1024, 2048, 8192),
            "line": self.pick(16, 32),
            "ways": self.pick(1, 2, 4),
            "fill_bytes": self.pick(0, 0, 64),
            "uncached": [{"base": DEVICES, "size": 256 * MIB}],
            "next": bus,
        }

    def add_core(self, suffix, arch, number, bus):
        core = {
            "type": "or1200",
            "fetch": "icache" + suffix,
            "data": "dcache" + suffix,
            "program": str(PROGRAMS / f"neighbour_{arch}_{number}.elf"),
        }
        if arch == "riscv32":
            core |= {
                "type": "riscv",
                "pipeline": self.pick("microcontroller", "six-stage"),
            }
        else:
            core["store_buffer"] = self.pick(0, 0, 2)
        self.parts["cpu" + suffix] = core
        self.parts["icache" + suffix] = self.cache(bus)
        self.parts["dcache" + suffix] = self.cache(bus)
        if self.one_in(8):
            self.parts["dcache" + suffix]["write_policy"] = "write-through"

    def add_system(self, suffix, arch, cores):
        """A bus with its memory and devices. `cores` take the interrupts of the two CLINTs."""

        def interrupt(core, line):
            return {"to": core, "line": line} if core else {}

        devices = {
            f"clint_{letter}": {
                "type": "clint",
                "software_interrupt": interrupt(core, 3),
                "timer_interrupt": interrupt(core, 7),
            }
            for letter, core in zip("ab", cores, strict=True)
        }
        devices["dma"] = {
            "type": "dma_controller",
            "port": {"to": "bus" + suffix},
            "interrupt": interrupt(cores[1], 11),
        }
        devices["shared"] = {"type": "ssram", "size": "64KiB"}
        devices["choices"] = {
            "type": "ssram",
            "size": "64KiB",
            "images": [{"file": str(self.choices)}],
        }
        targets = [{"base": RAM[arch], "size": MIB, "to": "secure" + suffix}]
        for index, (name, device) in enumerate(devices.items()):
            self.parts[name + suffix] = device
            targets.append({"base": DEVICES + index * 0x10000, "to": name + suffix})
        self.parts["bus" + suffix] = {
            "type": "bus",
            "arbitration": self.pick("first-come", "round-robin"),
            "targets": targets,
        }
        self.parts["secure" + suffix] = {
            "type": "secure_memory",
            "scheme": {
                "extends": self.scheme,
                "on_alarm": self.pick("halt", "trap", "log"),
            },
            "size": 2 * MIB,
            "next": "memory" + suffix,
        }
        self.parts["memory" + suffix] = {
            "type": "ssram",
            "first_word_cycles": self.random.randrange(1, 12),
        }

    def add_second_core(self):
        arch = self.pick(*RAM)
        if self.layout == "harts":
            self.add_core("2", "riscv32", 0, "bus")
            del self.parts["cpu2"]["program"]
            self.parts["cpu2"] |= {"shares_program": True, "hart_id": 1}
        elif self.layout == "apart":
            self.add_core("2", arch, 1, "bus2")
            self.add_system("2", arch, ["", "cpu2"])
        elif self.layout == "one bus":
            self.add_core("2", arch, 1, "bus2")
            self.parts["bus"]["targets"].append(
                {"base": SECOND_RAM, "size": MIB, "offset": MIB, "to": "secure"}
            )
            self.parts["bus2"] = {
                "type": "bus",
                "targets": [
                    {"base": RAM[arch], "size": MIB, "offset": SECOND_RAM, "to": "bus"},
                    {"base": DEVICES, "size": MIB, "offset": DEVICES, "to": "bus"},
                ],
            }

    def add_traffic(self, name):
        self.parts[name] = {
            "type": "traffic",
            "base": DEVICES + 0x30000,
            "span": 64,
            "write_share": 0.2,
            "gap_cycles": self.pick(3, 30, 700),
            "count": self.pick(0, 50),
            "warm_up": self.pick(0, 20),
            "next": "bus",
        }

    def add_tampering(self):
        """Traffic that overwrites the programs' ciphertext, past the controller."""
        self.parts["bus"]["targets"].append(
            {"base": CIPHERTEXT, "size": MIB, "to": "pins"}
        )
        self.parts["pins"] = {"type": "bus", "targets": [{"to": "memory"}]}
        self.parts["secure"]["next"] = "pins"
        self.parts["tamper"] = {
            "type": "traffic",
            "base": CIPHERTEXT + 0x1000,
            "span": 0x2000,
            "pattern": "random",
            "write_share": 1,
            "count": 20,
            "start_cycle": self.random.randrange(20_000),
            "gap_cycles": 500,
            "next": "bus",
        }


def result_of(sealsim, config, short_cuts):
    finished = subprocess.run(
        [sealsim, "run", config, "--json", "-"],
        env=os.environ | {"SEALSIM_SHORT_CUTS": short_cuts},
        capture_output=True,
        text=True,
        check=False,
    )
    if not finished.stdout:
        raise AssertionError(finished.stderr)
    result = json.loads(finished.stdout)
    del result["host"]
    return result


def differences(first, second, path=""):
    if (
        isinstance(first, dict)
        and isinstance(second, dict)
        and first.keys() == second.keys()
    ):
        return [
            line
            for key in first
            for line in differences(first[key], second[key], f"{path}/{key}")
        ]
    return [] if first == second else [f"{path}: {first} and {second}"]


class RunAheadTest(unittest.TestCase):
    def test_changes_no_result(self):
        reference = os.environ.get("SEALSIM_REFERENCE", SEALSIM)
        seen = set()
        for seed in [*range(FIRST_SEED, FIRST_SEED + BOARDS), *RARE_SEEDS]:
            with self.subTest(seed=seed), tempfile.TemporaryDirectory() as folder:
                board = Board(seed, folder)
                config = Path(folder, "board.json")
                config.write_text(json.dumps(board.config))
                slow_way = "no-run-ahead" if seed % 4 < 2 else "no-fast-paths"
                in_step = result_of(reference, config, slow_way)
                ahead = result_of(
                    SEALSIM, config, "eager-translation" if seed % 2 else ""
                )
                self.assertFalse(differences(in_step, ahead)[:6], board.layout)
                seen.add(ahead["stop"])
                seen |= {name for name, value in ahead["stats"].items() if value}
        # The boards have to go through what can reach a core that is ahead.
        wanted = {
            "exit",
            "limit",
            "alarm",
            "fault",
            "window",
            "cpu2.interrupts",
            "dma.copies",
        }
        self.assertEqual(wanted - seen, set())


if __name__ == "__main__":
    unittest.main()
