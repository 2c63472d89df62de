"""Builds examples/verilog against an installation, with the cores of toy_cores.v added to it.

Usage: verilog_test.py BUILD_FOLDER [unittest arguments]
"""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BUILD = Path(sys.argv.pop(1)).resolve()
TOYS = Path(__file__).with_name("toy_cores.v").resolve()
FAULTS = {
    name: value
    for name, value in re.findall(r"([A-Z_]+) = (\d+)[,;]", TOYS.read_text())
}
KEY = 0x2B7E151628AED2A6ABF7158809CF4F3C

MORE_CMAKE = f"""
sealsim_add_verilog(aes_rtl TOP toy SOURCES "{TOYS}")
sealsim_add_verilog(aes_rtl TOP toy SOURCES "{TOYS}" CLASS Vtoy_256 PARAMETERS KEY_BITS=256)
sealsim_add_verilog(aes_rtl TOP toy_256_forward SOURCES "{TOYS}")
"""
MORE_CORES = {"toy": "Vtoy", "toy-256": "Vtoy_256", "toy-forward": "Vtoy_256_forward"}
# Reads and writes, so that both directions and a tree's write-backs are used.
TRAFFIC = {
    "version": 1,
    "plugins": ["build/aes_rtl.so"],
    "components": {
        "t": {
            "type": "traffic",
            "next": "secure",
            "bytes": 64,
            "count": 150,
            "write_share": 0.5,
        },
        "secure": {"type": "secure_memory", "size": "64KiB", "next": "ram"},
        "ram": {"type": "ssram", "size": "256KiB"},
    },
}

# Prints, for each command, the interrupt line at its end, its status, and the line after that read.
COMMANDS = """
#include <sealsim_device.h>
#include <stdio.h>
static int line(void) {
  unsigned pending;
  __asm__ volatile("l.mtspr r0, r0, 0x4802; l.nop; l.nop");  // PICSR latches, so clear it first.
  __asm__ volatile("l.mfspr %0, r0, 0x4802" : "=r"(pending));
  return pending >> 3 & 1;
}
static void try(unsigned command) {
  sealsim_write32(0xa0000000, command);
  for (volatile int i = 0; i < 20; ++i) continue;
  printf("%d", line());
  printf("%d", (int)sealsim_read32(0xa0000004));
  printf("%d ", line());
}
int main(void) {
  __asm__ volatile("l.mtspr r0, %0, 0x4800" : : "r"(8));
  try(0), try(4), try(1), try(2);
  sealsim_write_bytes(0xa0000040, "sixteen bytes...", 16);
  try(3), try(1), try(3);
  return 0;
}
"""


def sets(**values):
    """Each keyword is a path, with __ for the dots."""
    texts = {k: v if isinstance(v, str) else json.dumps(v) for k, v in values.items()}
    return [f"--set={path.replace('__', '.')}={text}" for path, text in texts.items()]


class Verilog(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = root = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.prefix = root / "prefix"
        cls.call("cmake", "--install", BUILD, "--prefix", cls.prefix)
        cls.folder = shutil.copytree(
            cls.prefix / "share/sealsim/examples/verilog", root / "mine"
        )

        with (cls.folder / "CMakeLists.txt").open("a") as file:
            file.write(MORE_CMAKE)
        source = (cls.folder / "plugin.cpp").read_text().rstrip("}\n")
        for name, top in MORE_CORES.items():
            source = f'#include "{top}.h"\n{source}'
            source += f'registry.add<CipherEngine<{top}>>("{name}", "");\n'
        source += 'registry.add<CipherDevice<Vtoy>>("toy_device", "");\n}\n'
        (cls.folder / "plugin.cpp").write_text(source)
        (cls.folder / "traffic.json").write_text(json.dumps(TRAFFIC))

        # A build type with no flags of its own turns optimisation off, and halves the time.
        options = ["-DCMAKE_BUILD_TYPE=None", "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Werror"]
        cls.call("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={cls.prefix}", *options)
        cls.call("cmake", "--build", "build")

    @classmethod
    def call(cls, *command, status=0, latency=7, interval=3, fault=None):
        toy = {
            "LATENCY": latency,
            "INTERVAL": interval,
            "FAULT": FAULTS[fault] if fault else 0,
        }
        done = subprocess.run(
            command,
            cwd=cls.folder,
            env={**os.environ, **{name: str(value) for name, value in toy.items()}},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        if status is not None and done.returncode != status:
            raise AssertionError(
                f"{command} ended with {done.returncode}:\n{done.stdout}"
            )
        return done.stdout

    def sealsim(self, *arguments, **options):
        return self.call(self.prefix / "bin/sealsim", *arguments, **options)

    def result(self, *arguments, **options):
        self.sealsim("run", *arguments, "--json", "result.json", **options)
        return json.loads((self.folder / "result.json").read_text())

    def outcome(self, *arguments, **options):
        """The cycles, the statistics, and every off-chip transfer with its bytes."""
        monitor = json.dumps(
            {
                "type": "monitor",
                "log": "bus.csv",
                "dump": "memory.bin",
                "dump_size": 1024,
            }
        )
        result = self.result("traffic.json", *arguments, "--attack", monitor, **options)
        stats = {k: v for k, v in result["stats"].items() if ".aes.core." not in k}
        self.assertGreater(stats["secure.aes.operations"], 300)
        off_chip = [
            (self.folder / file).read_bytes() for file in ["bus.csv", "memory.bin"]
        ]
        return result["cycles"], stats, off_chip

    def test_the_engine_equals_the_built_in_one_at_the_latency_counted_from_the_verilog(
        self,
    ):
        # One clock takes the block, and 10 or 5 do the rounds.
        for scheme, core, latency, more in [
            ("gcm", "aes128", 11, {}),
            ("gcm", "aes128-x2", 6, {}),
            ("xts", "aes128", 11, {"secure__aes__lanes": 1}),
            ("xts", "aes128-x2", 6, {"secure__aes__clock": "70MHz"}),
            ("sgx", "aes128-x2", 6, {}),
        ]:
            with self.subTest(scheme=scheme, core=core):
                common = sets(secure__scheme=scheme, **more)
                self.assertEqual(
                    self.outcome(*common, *sets(secure__aes__core=core)),
                    self.outcome(*common, *sets(secure__aes__latency_cycles=latency)),
                )

    def test_the_cores_ciphertext_is_openssls(self):
        self.sealsim(
            "vectors",
            "platform.json",
            *sets(secure__scheme="aes-direct"),
            "--out",
            "ecb",
        )
        vectors = json.loads((self.folder / "ecb/vectors.json").read_text())["vectors"]
        expected = subprocess.check_output(
            ["openssl", "enc", "-aes-128-ecb", "-nopad", "-K", f"{KEY:032x}"],
            input=bytes.fromhex("".join(vector["plaintext"] for vector in vectors)),
        )
        self.assertGreater(len(expected), 3000)
        self.assertEqual(
            "".join(vector["ciphertext"] for vector in vectors), expected.hex()
        )

    def test_the_bytes_come_from_the_verilog(self):
        toy = sets(secure__scheme="aes-direct", secure__aes__core="toy")
        *_, (_, memory) = self.outcome(*toy, *sets(t__write_share=0))
        self.assertEqual(memory, KEY.to_bytes(16, "big") * 64)

    def test_a_pipelined_core_times_as_the_built_in_pipeline_does(self):
        common = sets(secure__scheme="xts", secure__aes__lanes=1)
        built_in = self.outcome(
            *common, *sets(secure__aes__latency_cycles=7, secure__aes__pipelined=True)
        )
        long_keys = sets(
            secure__aes__core="toy-256", secure__scheme__cipher__key_bits=256
        )
        for core in [sets(secure__aes__core="toy"), long_keys]:
            self.assertEqual(self.outcome(*common, *core, interval=1)[:2], built_in[:2])

    def test_latency_and_interval_are_measured_apart(self):
        # One read needs four pads, and memory is quicker than those.
        one_read = sets(
            secure__scheme={"cipher": "gcm-ctr", "unit": 64, "buffered": True},
            secure__aes={"core": "toy", "lanes": 1},
            t__count=1,
            t__write_share=0,
        )
        rest = set()
        for latency, interval in [(20, 3), (40, 3), (20, 9), (2, 30), (0, 30)]:
            result = self.result(
                "traffic.json", *one_read, latency=latency, interval=interval
            )
            stats = result["stats"]
            self.assertEqual(stats["secure.aes.core.latency_cycles"], latency)
            self.assertEqual(stats["secure.aes.core.interval_cycles"], interval)
            self.assertEqual(stats["secure.aes.busy_cycles"], 4 * interval)
            rest.add(result["cycles"] - (3 * interval + latency))
        self.assertEqual(len(rest), 1, rest)

    def test_a_faulty_core_is_named_with_its_fault(self):
        toy = sets(secure__scheme="xts", secure__aes__core="toy")
        for fault, status, message in [
            ("NEVER_ANSWERS", 2, "Vtoy has not raised out_valid within 100000 clocks"),
            ("NEVER_READY", 2, "Vtoy has not raised in_ready within 100000 clocks"),
            ("HOLDS_VALID", 2, "raises out_valid with no block in it"),
            ("DEPENDS_ON_DATA", 2, "no fixed latency: it was 7 and then 8"),
            ("PAUSES", 2, "no fixed issue interval: it was 1 and then 2"),
            ("SLOW_INVERSE", 2, "7 and 1 to encrypt, but 8 and 1 to decrypt"),
            ("WRONG_INVERSE", 2, "does not decrypt what it has encrypted"),
            ("MIXES_BLOCKS", 2, "another result for a block in a stream"),
            ("FINISHES", 2, "has run $finish"),
            ("SLOW_LATER", 1, "took 8 clocks for a block, and was measured at 7"),
            ("HANGS_LATER", 1, "Vtoy has not raised out_valid"),
        ]:
            with self.subTest(fault):
                interval = 2 if fault == "DEPENDS_ON_DATA" else 1
                said = self.sealsim(
                    "run",
                    "traffic.json",
                    *toy,
                    status=status,
                    fault=fault,
                    interval=interval,
                )
                self.assertIn(message, said)

    def test_a_scheme_that_the_core_cannot_serve_is_refused(self):
        for scheme, core, message in [
            ("xts", "toy-forward", "it only encrypts"),
            (
                "gcm",
                "toy-256",
                "a key of 256 bits, but secure.scheme.cipher (gcm-ctr) needs one of 128",
            ),
        ]:
            unfit = sets(secure__scheme=scheme, secure__aes__core=core)
            self.assertIn(
                message, self.sealsim("run", "traffic.json", *unfit, status=2)
            )

    def test_a_latency_that_is_typed_in_is_warned_of(self):
        run = [
            "run",
            "traffic.json",
            *sets(secure__scheme="gcm", secure__aes__core="toy"),
        ]
        self.assertNotIn("change no cycle", self.sealsim(*run))
        self.assertIn(
            "change no cycle", self.sealsim(*run, *sets(secure__aes__latency_cycles=5))
        )

    def test_a_sweep_shows_that_the_verilog_parameter_changes_the_cycles(self):
        self.sealsim("sweep", "sweep.json", "--out", "sweep")
        with (self.folder / "sweep/results.csv").open() as table:
            cycles = {
                (row["secure.aes.core"], row["secure.aes.lanes"]): int(row["cycles"])
                for row in csv.DictReader(table)
            }
        for lanes in ["1", "2"]:
            self.assertLess(cycles["aes128-x2", lanes], cycles["aes128", lanes])

    def test_the_audit_attacks_the_cores_own_bytes(self):
        audit = ["audit", "traffic.json", "--effort", "0.05", "--only", "secrecy"]
        audit += sets(
            secure__scheme="gcm", secure__scheme__unit=16, secure__aes__core="aes128"
        )
        self.assertIn("none-found", self.sealsim(*audit))
        self.assertIn(
            "secrecy in", self.sealsim(*audit, *sets(secure__aes__core="toy"), status=1)
        )

    def test_the_device_gives_fips_197s_answers_in_the_verilogs_clocks(self):
        self.assertIn("agree with FIPS 197", self.sealsim("run", "device.json"))
        fast, slow = (
            self.result("device.json", *sets(aes__clock=hz))
            for hz in ["100MHz", "1MHz"]
        )
        # A key and two blocks.
        self.assertEqual(fast["stats"]["aes.core_clocks"], 3 * 11)
        self.assertEqual(slow["stats"]["aes.core_clocks"], 3 * 11)
        self.assertEqual(fast["stats"]["aes.blocks"], 2)
        # Each command may also wait for an edge of the slow clock, and for the next poll.
        self.assertAlmostEqual(
            slow["cycles"] - fast["cycles"], 33 * 99 + 150, delta=200
        )

    def test_the_device_ends_each_command_with_a_status_and_an_interrupt(self):
        (self.folder / "commands.c").write_text(COMMANDS)
        self.call(self.prefix / "bin/sealsim-cc", "commands.c", "-o", "commands.elf")
        said = self.sealsim("run", "device.json", "commands.elf")
        self.assertIn("120 120 130 130 130 100 100", said)

    def test_a_device_that_never_answers_stops_the_run(self):
        toy = sets(aes__type="toy_device")
        said = self.sealsim("run", "device.json", *toy, status=1, fault="NEVER_ANSWERS")
        self.assertIn("Vtoy has not raised out_valid", said)

    def test_the_testbench_accepts_exported_vectors_and_no_changed_ones(self):
        self.sealsim(
            "vectors",
            "zhang2021",
            *sets(secure__scheme="gcm"),
            "--out",
            ".",
            "--count",
            "20",
        )
        unoptimised = ["-MAKEFLAGS", "OPT_FAST=-O0 OPT_GLOBAL=-O0 VM_PARALLEL_BUILDS=0"]
        self.call("verilator", "--binary", *unoptimised, "gcm_testbench.v", "aes128.v")
        self.assertIn(
            "all 37 vectors agree, and 6 of them failed",
            self.call("obj_dir/Vgcm_testbench"),
        )
        tags = self.folder / "tag.hex"
        tags.write_text("0" * 16 + tags.read_text()[16:])
        self.assertIn(
            "vector 0 differs", self.call("obj_dir/Vgcm_testbench", status=None)
        )


if __name__ == "__main__":
    unittest.main()
