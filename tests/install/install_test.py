"""Installs sealsim, moves the installation, and uses it as someone with no checkout would.

Usage: install_test.py BUILD_FOLDER [unittest arguments]
"""

import csv
import hashlib
import json
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

BUILD = Path(sys.argv.pop(1)).resolve()

# For each example: its type, a parameter of its own, and a statistic that its work moves.
EXAMPLES = {
    "accelerator": ("ctr_engine", "engine.buffer_size", "engine.jobs"),
    "memory": ("banked_memory", "memory.size", "memory.conflict_cycles"),
    "protection_part": (
        "keyed-hash",
        "secure.scheme.authenticator.tag_size",
        "secure.hash.operations",
    ),
    "tlm_target": ("paged_memory", "memory.size", "memory.page_misses"),
}
# For each example's sweep: an axis of the plug-in's own, and a column that it changes.
SWEEPS = {
    "accelerator": ("engine.buffer_size", "engine.dma.bursts"),
    "memory": ("memory.banks", "memory.conflict_cycles"),
    "protection_part": ("secure.scheme.authenticator.tag_size", "memory.bytes_read"),
    "tlm_target": ("memory.miss_time", "cycles"),
}


def run(*command: str | Path, folder: Path, status: int = 0) -> str:
    done = subprocess.run(
        command,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    if done.returncode != status:
        raise AssertionError(f"{command} ended with {done.returncode}:\n{done.stdout}")
    return done.stdout


class Installed(unittest.TestCase):
    root: Path
    prefix: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.root = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        run(
            "cmake", "--install", BUILD, "--prefix", cls.root / "first", folder=cls.root
        )
        cls.prefix = (cls.root / "first").rename(cls.root / "moved prefix")
        shutil.copytree(cls.prefix / "share/sealsim/examples", cls.root / "examples")
        for name in [*EXAMPLES, "attack"]:
            cls.build(cls.root / "examples" / name, cls.prefix)

    @classmethod
    def build(cls, folder: Path, prefix: Path) -> None:
        options = [
            f"-DCMAKE_PREFIX_PATH={prefix}",
            "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Werror",
        ]
        run("cmake", "-B", "build", *options, folder=folder)
        run("cmake", "--build", "build", folder=folder)

    def sealsim(self, *arguments: str | Path, status: int = 0) -> str:
        return run(
            self.prefix / "bin/sealsim", *arguments, folder=self.root, status=status
        )

    def result(self, *arguments: str | Path) -> Any:
        self.sealsim("run", *arguments, "--json", "result.json")
        return json.loads((self.root / "result.json").read_text())

    def library(self, name: str) -> Path:
        (library,) = (self.root / "examples" / name / "build").glob("*.so")
        return library

    def test_it_uses_only_its_own_files(self) -> None:
        for file in ["bin/sealsim", "lib/libsealsim_models.so"]:
            self.assertIn(f"=> {self.prefix}/", run("ldd", file, folder=self.prefix))
        self.assertEqual([p for p in self.prefix.rglob("*") if p.is_symlink()], [])
        for file in (self.prefix / "lib/cmake/sealsim").iterdir():
            self.assertNotIn(str(BUILD), file.read_text())

    def test_shipped_programs_run(self) -> None:
        self.sealsim("run", "zhang2021", "crc")
        self.sealsim("run", "riscv64", "crc")
        self.assertIn("refuses a forgery", self.sealsim("run", "ccsds"))

    def test_a_plugin_works_from_the_config_and_from_the_command_line(self) -> None:
        for name, (_, _, statistic) in EXAMPLES.items():
            with self.subTest(name):
                platform = self.root / "examples" / name / "platform.json"
                expected = self.result(platform)
                self.assertGreater(expected["stats"][statistic], 0)

                bare = platform.with_name("bare.json")
                bare.write_text(
                    json.dumps({**json.loads(platform.read_text()), "plugins": []})
                )
                self.sealsim("run", bare, status=2)
                given = self.result(bare, "--plugin", self.library(name))
                self.assertEqual(given["stats"], expected["stats"])

    def test_the_accelerator_works_beside_a_little_endian_core(self) -> None:
        output = self.sealsim("run", "examples/accelerator/riscv64.json")
        self.assertIn("is NIST's", output)
        self.assertNotIn("warning", output)

    def test_a_plugin_is_listed_and_validated(self) -> None:
        for name, (kind, parameter, _) in EXAMPLES.items():
            with self.subTest(name):
                plugin = ["--plugin", str(self.library(name))]
                key = parameter.rsplit(".", 1)[1]
                self.assertIn(kind, self.sealsim("models", *plugin))
                self.assertIn(key, self.sealsim("models", kind, *plugin))
                check = ["check", f"examples/{name}/platform.json", "--set"]
                self.assertIn(
                    parameter, self.sealsim(*check, f"{parameter}=0", status=2)
                )
                self.assertIn(
                    f'"{key}"', self.sealsim(*check, f"{parameter}s=16", status=2)
                )

    def test_a_sweep_reaches_a_plugins_parameters(self) -> None:
        for name, (axis, outcome) in SWEEPS.items():
            with self.subTest(name):
                self.sealsim("sweep", f"examples/{name}/sweep.json", "--out", name)
                with (self.root / name / "results.csv").open() as table:
                    rows = list(csv.DictReader(table))
                self.assertEqual([row["stop"] for row in rows], ["exit"] * 6)
                first_of_each = {row[axis]: row[outcome] for row in reversed(rows)}
                self.assertEqual(len(set(first_of_each.values())), 3)

    def test_an_attack_from_a_plugin_runs_in_a_campaign(self) -> None:
        plugin = self.library("attack")
        self.assertIn("fill", self.sealsim("models", "erase", "--plugin", plugin))
        self.sealsim("attack", "examples/attack/campaign.json", "--out", "attack")
        with (self.root / "attack/trials.csv").open() as table:
            outcomes = {
                (row["scheme"], row["outcome"]) for row in csv.DictReader(table)
            }
        self.assertIn(("gcm", "detected"), outcomes)
        self.assertIn(("none", "missed-crash"), outcomes)

    def test_a_plugins_part_gives_test_vectors_and_its_key(self) -> None:
        self.sealsim("vectors", "examples/protection_part/platform.json", "--out", "v")
        export = json.loads((self.root / "v/vectors.json").read_text())
        (key,) = (k["key"] for k in export["keys"] if k["purpose"] == "keyed-hash")
        self.assertGreater(len(export["vectors"]), 100)
        for vector in export["vectors"]:
            position = [vector["address"], *vector["counters"]]
            header = "".join(f"{int(number, 16):016x}" for number in position)
            digest = hashlib.sha256(bytes.fromhex(key + header + vector["ciphertext"]))
            self.assertEqual(digest.hexdigest()[:16] == vector["tag"], vector["passes"])

    def test_another_api_version_is_refused(self) -> None:
        other = shutil.copytree(self.prefix, self.root / "other")
        header = other / "include/sealsim/registry.hpp"
        header.write_text(
            header.read_text().replace("api_version = ", "api_version = 1000 * ")
        )
        source = shutil.copytree(
            other / "share/sealsim/examples/protection_part", other / "part"
        )
        self.build(source, other)
        message = self.sealsim("run", source / "platform.json", status=2)
        self.assertRegex(
            message, r"keyed_hash\.so: .* API version \d+000, and .*; rebuild it"
        )


if __name__ == "__main__":
    unittest.main()
