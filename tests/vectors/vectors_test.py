"""Compares the files of `sealsim vectors` with OpenSSL, and with what a run leaves in memory.

Usage: vectors_test.py BUILD_FOLDER [unittest arguments]
"""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from documented_parts import derive, seal

BUILD = Path(sys.argv.pop(1)).resolve()
SCHEMES = sorted(
    file.stem
    for file in (Path(__file__).parents[2] / "configs/schemes").glob("*.json")
    if file.stem != "none"
)
DEFAULT_KEY = bytes.fromhex("2b7e151628aed2a6abf7158809cf4f3c")

# Writes each unit as often as its counter says, and sends it to memory each time.
WRITER = """
#include <sealsim_device.h>
static const struct { uintptr_t address; int times; size_t size; const char* bytes; } units[] = {%s};
int main(void) {
  for (size_t i = 0; i < sizeof units / sizeof *units; ++i) {
    for (int time = 0; time < units[i].times; ++time) {
      memcpy((void*)units[i].address, units[i].bytes, units[i].size);
      sealsim_flush((void*)units[i].address, units[i].size);
    }
  }
  return 0;
}
"""


def scheme(name, **changes):
    return ["--set", "secure.scheme=" + json.dumps({"extends": name, **changes})]


def named(export, name):
    (vector,) = (each for each in export["vectors"] if each["name"] == name)
    return vector


def failing(export):
    return [each["name"] for each in export["vectors"] if not each["passes"]]


class Vectors(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def call(self, program, *arguments, status=0):
        done = subprocess.run(
            [BUILD / program, *arguments],
            cwd=self.folder,
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stdout + done.stderr

    def export(self, *arguments, count=8):
        options = ["--out", "v", "--count", str(count)]
        self.call("sealsim", "vectors", "zhang2021", *options, *arguments)
        return json.loads((self.folder / "v/vectors.json").read_text())

    def test_the_manual_and_openssl_reproduce_them(self):
        for arguments in [
            *map(scheme, ["gcm", "xts", "sgx", "tdx", "zhang2021", "aes-direct"]),
            *map(scheme, ["xom", "pe-ice", "otp-crc8", "otp-crc32", "bonsai"]),
            scheme("gcm", unit=8, tag_bits=13),
            scheme("xts", cipher={"type": "xts", "key_bits": 256, "tweak_unit": 128}),
            scheme(
                "xts", cipher={"type": "xts", "tweak_unit": 16}, authenticator="gmac"
            ),
            scheme("otp-crc32", authenticator={"type": "crc", "bits": 16}),
        ]:
            with self.subTest(arguments):
                export = self.export(*arguments)
                self.assertGreaterEqual(len(export["vectors"]), 13)
                for vector in export["vectors"]:
                    is_sealed = seal(export, vector) == (
                        vector["ciphertext"],
                        vector["tag"],
                    )
                    self.assertEqual(is_sealed, vector["passes"], vector)

    def test_keys_are_the_configured_ones_or_derived_as_documented(self):
        def keys(*arguments):
            return [
                bytes.fromhex(key["key"]) for key in self.export(*arguments)["keys"]
            ]

        self.assertEqual(keys(*scheme("gcm")), [DEFAULT_KEY] * 2)
        self.assertEqual(
            keys(*scheme("tdx")),
            [derive(DEFAULT_KEY, "main", 32), derive(DEFAULT_KEY, "sha3-mac", 16)],
        )
        both = bytes(range(32))
        for name in ["xts", "esp32-xts"]:
            self.assertEqual(
                keys(*scheme(name), "--set", f"secure.key={both.hex()}"), [both]
            )

    def test_edge_cases_and_failures_are_among_them(self):
        export = self.export(*scheme("gcm"))
        self.assertEqual(named(export, "first-unit")["address"], "0x0")
        self.assertEqual(named(export, "last-unit")["address"], hex(2**24 - 32))
        self.assertEqual(named(export, "zero-data")["plaintext"], "00" * 32)
        self.assertEqual(named(export, "one-data")["plaintext"], "ff" * 32)
        self.assertEqual(named(export, "counter-largest")["counters"], [hex(2**48 - 1)])
        self.assertEqual(len(failing(export)), 6)

    def test_it_says_what_it_does_not_cover(self):
        xts = self.export(*scheme("xts"))
        self.assertEqual(failing(xts), [])
        self.assertIn("ciphertext-first-bit", " ".join(xts["not_covered"]))
        self.assertIn("tree", " ".join(self.export(*scheme("sgx"))["not_covered"]))
        self.assertNotIn("tree", " ".join(self.export(*scheme("gcm"))["not_covered"]))

    def test_the_seed_and_the_count_decide_them(self):
        first = self.export("--seed", "5")["vectors"]
        self.assertEqual(self.export("--seed", "5", count=11)["vectors"][:-3], first)
        self.assertNotEqual(self.export("--seed", "6")["vectors"], first)

    def test_the_files_for_readmemh_hold_the_same(self):
        for name in ["zhang2021", "xts"]:
            vectors = self.export(*scheme(name))["vectors"]
            for vector in vectors:
                vector["counters"] = "".join(
                    f"{int(c, 16):016x}" for c in vector["counters"]
                )
                vector["passes"] = "1" if vector["passes"] else "0"
            for field in [
                "address",
                "counters",
                "plaintext",
                "ciphertext",
                "tag",
                "passes",
            ]:
                lines = (self.folder / f"v/{field}.hex").read_text().splitlines()
                self.assertEqual(
                    [int(line.split("//")[0], 16) for line in lines],
                    [int(vector[field] or "0", 16) for vector in vectors],
                )

    def test_a_run_leaves_the_same_bytes_in_memory_under_every_scheme(self):
        regions = [
            {"base": 0x100000 + 0x10000 * index, "size": "64KiB", "scheme": name}
            for index, name in enumerate(SCHEMES)
        ]
        settings = [
            "secure.scheme=none",
            "secure.metadata_cache.size=0",
        ]
        settings.append("secure.regions=" + json.dumps(regions))
        platform = [word for setting in settings for word in ["--set", setting]]
        expected, units = [], []
        for region in regions:
            export = self.export(*platform, "--region", str(region["base"]), count=30)
            source = export["scheme"].get("freshness.source", "own")
            counts_writes = (
                export["scheme"]["freshness"] != "nonces" and source == "own"
            )
            lines = set()
            for vector in export["vectors"]:
                times = int(vector["counters"][0], 16) if vector["counters"] else 1
                is_written = vector["name"] != "never-written"
                # The data cache writes 64 bytes back together.
                line = int(vector["address"], 16) // 64
                if not vector["passes"] or line in lines:
                    continue
                if is_written and not (counts_writes and 1 <= times < 8):
                    continue
                lines.add(line)
                expected.append((region["scheme"], vector))
                if is_written:
                    data = bytes.fromhex(vector["plaintext"])
                    text = "".join(f"\\x{byte:02x}" for byte in data)
                    units.append(
                        f'{{{vector["address"]}, {times}, {len(data)}, "{text}"}}'
                    )
        (self.folder / "writer.c").write_text(WRITER % ",\n".join(units))
        self.call("sealsim-cc", "-O2", "writer.c", "-o", "writer.elf")
        monitor = json.dumps(
            {"type": "monitor", "dump": "memory.bin", "dump_size": "20MiB"}
        )
        self.call(
            "sealsim", "run", "zhang2021", "writer.elf", *platform, "--attack", monitor
        )

        memory = (self.folder / "memory.bin").read_bytes()
        for name, vector in expected:
            for field in ["ciphertext", "tag"]:
                if at := vector[field + "_at"]:
                    start = int(at, 16)
                    stored = memory[start : start + len(vector[field]) // 2]
                    self.assertEqual(stored.hex(), vector[field], (name, vector))
        self.assertEqual({name for name, _ in expected}, set(SCHEMES))
        self.assertIn(("gcm", "counter-one"), [(n, v["name"]) for n, v in expected])
        self.assertGreater(len(units), 200)

    def test_bad_input_is_explained(self):
        two = [
            "--set",
            'secure.regions=[{"base": 4096, "size": 4096, "scheme": "xts"}]',
        ]
        (self.folder / "file").touch()
        for arguments, message in [
            (scheme("none"), "no controller has a scheme"),
            (two, "several regions are protected"),
            (two, "--controller secure --region 0x1000"),
            (["--region", "1GiB"], "no such protected region"),
            (["--controller", "other"], "no such protected region"),
            (["--region", "low"], "expected an address"),
            (["--count", "-1"], "--count"),
            (["--out", "file/v"], "cannot make this folder"),
        ]:
            said = self.call("sealsim", "vectors", "zhang2021", *arguments, status=2)
            self.assertIn(message, said)


if __name__ == "__main__":
    unittest.main()
