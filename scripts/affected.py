"""Chooses the tests and the lint that a change calls for, from the layout of the source alone."""

import re
from collections.abc import Iterable
from pathlib import Path

INCLUDE = re.compile(r'^\s*#\s*include\s*"([^"]+)"', re.MULTILINE)
TEST_SUITE = re.compile(r"^(?:TYPED_)?TEST(?:_F|_P)?\(\s*(\w+)", re.MULTILINE)
INCLUDE_FOLDERS = [Path("include"), Path("src"), Path("models"), Path("tests")]
# These cannot change the product, so only the tests that name them depend on them.
OUTSIDE_THE_PRODUCT = ("docs/", "scripts/", "benchmarks/speed/", "README", ".")


class SourceTree:
    """Every path is relative to `root`."""

    def __init__(self, root: Path, files: Iterable[Path]) -> None:
        self.root = root
        self.files = {file for file in files if (root / file).is_file()}
        self.includers: dict[Path, set[Path]] = {}
        self.suites: dict[Path, set[str]] = {}
        for file in self.files:
            if file.suffix not in {".cpp", ".hpp", ".h"}:
                continue
            text = (root / file).read_text()
            if suites := set(TEST_SUITE.findall(text)):
                self.suites[file] = suites
            for name in INCLUDE.findall(text):
                for folder in [file.parent, *INCLUDE_FOLDERS]:
                    if folder / name in self.files:
                        self.includers.setdefault(folder / name, set()).add(file)
                        break
        self.scripts = {file for file in self.files if file.name.endswith("_test.py")}
        self.tests = set(self.suites) | self.scripts

    def users_of(self, file: Path) -> set[Path]:
        """The file, and all that include it, directly or not."""
        found, waiting = {file}, [file]
        while waiting:
            new = self.includers.get(waiting.pop(), set()) - found
            found |= new
            waiting.extend(new)
        return found

    def tests_for(self, changed: Path) -> set[Path]:
        if changed.parts[0] == "python":
            return self.tests_named({"python"})
        if str(changed).startswith(OUTSIDE_THE_PRODUCT):
            return self.tests_named({changed.parent.name}) & self.scripts
        users = self.users_of(changed)
        compiled = {file for file in users if file.suffix not in {".hpp", ".h"}}
        return {test for file in compiled or users for test in self.tests_near(file)}

    def tests_named(self, names: set[str]) -> set[Path]:
        """The tests in a folder with one of these names, and those called NAME_test."""
        return {
            test
            for test in self.tests
            if names & {*test.parent.parts[1:], test.stem.removesuffix("_test")}
        }

    def tests_near(self, file: Path) -> set[Path]:
        """Those of the nearest folder above `file` that has tests, or else all of them."""
        if file in self.tests:
            return {file}
        for folder in file.parents[:-2]:
            if file.parts[0] == "tests":
                found = {test for test in self.tests if folder in test.parents}
            elif file.parts[0] in {"src", "models"}:
                names = {
                    part
                    for other in self.files | {file}
                    if folder in other.parents
                    for part in other.parent.parts[len(folder.parts) - 1 :]
                }
                found = self.tests_named(names)
            else:
                break
            if found:
                return found | self.tests_named({file.stem})
        return self.tests

    def files_to_lint(self, changed: set[Path]) -> set[Path]:
        """clang-tidy sees a header only through a source, so each header brings one."""
        files = changed & self.files
        for header in sorted(file for file in files if file.suffix == ".hpp"):
            sources = {file for file in self.users_of(header) if file.suffix == ".cpp"}
            if sources and not sources & files:
                own = header.with_suffix(".cpp")
                files.add(own if own in sources else min(sources))
        return files
