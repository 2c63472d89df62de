#!/usr/bin/env python3
"""Measure how fast traces replay, and show that memory does not grow with their length."""

import random
import shutil
import subprocess
import tempfile
from pathlib import Path

from timing import Simulator, executable_in, make_parser

LINES_PER_BLOCK = 100_000
# For a fetch, a read and a write, from an address and a time.
TEMPLATES = {
    "din": ("2 {:x}\n", "0 {:x}\n", "1 {:x}\n"),
    "dinero-extended": ("i {:x} 4\n", "r {:x} 4\n", "w {:x} 4\n"),
    "lackey": ("I  {:08x},4\n", " L {:08x},4\n", " S {:08x},4\n"),
    "ramulator": ("LD {}\n", "LD {}\n", "ST {}\n"),
    "ramulator-cpu": ("9 {}\n", "9 {}\n", "9 {0} {0}\n"),
    "dramsys": ("{1}: read {0:#x}\n", "{1}: read {0:#x}\n", "{1}: write {0:#x}\n"),
    "dramsim3": ("{:#x} READ {}\n", "{:#x} READ {}\n", "{:#x} WRITE {}\n"),
    "usimm": ("9 R {:#x} 0x400100\n", "9 R {:#x} 0x400100\n", "9 W {:#x}\n"),
}
COMPRESSORS = ["gzip", "xz", "zstd", "bzip2"]


def block_of(trace_format: str) -> str:
    """A 4 KiB loop in which every third access is to data, one in twenty of those at random."""
    fetch, read, write = TEMPLATES[trace_format]
    choice = random.Random(1)
    lines = []
    for index in range(LINES_PER_BLOCK):
        if index % 3 != 0:
            lines.append(fetch.format(index * 4 % 4096, index))
            continue
        span = 1 << 22 if choice.random() < 0.05 else 4096
        template = write if choice.random() < 0.3 else read
        lines.append(template.format(0x101000 + choice.randrange(0, span, 4), index))
    return "".join(lines)


def main() -> None:
    parser = make_parser(__doc__, rounds=3)
    parser.add_argument("--scheme", default="none")
    arguments = parser.parse_args()
    executable = executable_in(arguments.build)

    print(f"{'format':18}{'lines':>12}{'million/s':>11}{'peak MiB':>10}")
    with tempfile.TemporaryDirectory() as folder:
        trace = Path(folder) / "trace"
        cases = [(name, 50, "") for name in TEMPLATES] + [("din", 250, "")]
        cases += [("din", 50, tool) for tool in COMPRESSORS if shutil.which(tool)]
        for name, blocks, compressor in cases:
            block = block_of(name).encode()
            if compressor:
                block = subprocess.check_output([compressor, "-1"], input=block)
            trace.write_bytes(block * blocks)
            settings = [f"cpu.file={trace}", f"secure.scheme={arguments.scheme}"]
            # Every format goes through the same caches, which some of their configs would bypass.
            settings.append(f"cpu.format={name}")
            simulator = Simulator(executable, "traces/din", tuple(settings))
            runs = [simulator.run("") for _ in range(arguments.rounds)]
            lines = blocks * LINES_PER_BLOCK
            rate = lines / min(run.cpu_seconds for run in runs) / 1e6
            label = f"{name}, {compressor}" if compressor else name
            print(
                f"{label:18}{lines:12,}{rate:11.1f}{simulator.peak_mebibytes(''):10.1f}"
            )


if __name__ == "__main__":
    main()
