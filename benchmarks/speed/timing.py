"""What the speed benchmarks share: running a command, and reading what it cost the host."""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
DEFAULT_BUILD = ROOT / "build" / "release"
# Short runs are the ones that a disturbance distorts, so a long one is not repeated.
SECONDS_WORTH_REPEATING = 1.5


@dataclass(frozen=True)
class Run:
    output: str
    cpu_seconds: float
    wall_seconds: float

    def result(self) -> Any:
        return json.loads(self.output)


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(
    command: Sequence[str | Path],
    environment: dict[str, str] | None = None,
    statuses: Sequence[int] = (0,),
) -> Run:
    """Ends the benchmark if the command cannot start, or exits with any other status."""
    before, started = children_cpu_seconds(), time.perf_counter()
    try:
        finished = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
            env=os.environ | (environment or {}),
        )
    except OSError as error:
        sys.exit(f"cannot run {command[0]}: {error.strerror}")
    wall, cpu = time.perf_counter() - started, children_cpu_seconds() - before
    if finished.returncode not in statuses:
        words = " ".join(map(str, command))
        reason = finished.stderr or finished.stdout[-2000:]
        sys.exit(f"{words}\nexited with {finished.returncode}:\n{reason}")
    return Run(finished.stdout, cpu, wall)


def quickest(runners: Sequence[Callable[[], Run]], rounds: int) -> list[Run]:
    """Lets the runners take turns, and returns the run of each that was least disturbed."""
    runs: list[list[Run]] = [[] for _ in runners]
    for _ in range(rounds):
        for runner, own in zip(runners, runs, strict=True):
            if sum(each.cpu_seconds for each in own) < SECONDS_WORTH_REPEATING:
                own.append(runner())
    return [min(own, key=lambda each: each.cpu_seconds) for own in runs]


@dataclass(frozen=True)
class Simulator:
    """One build of sealsim on one platform."""

    executable: Path
    config: str
    settings: tuple[str, ...] = ()
    short_cuts: str | None = None

    def with_settings(self, *more: str) -> "Simulator":
        return replace(self, settings=(*self.settings, *more))

    def run(
        self,
        program: str | Path,
        *options: str,
        statuses: Sequence[int] = (0,),
        under: Sequence[str] = (),
    ) -> Run:
        settings = [word for each in self.settings for word in ("--set", each)]
        command = [*under, self.executable, "run", self.config, program]
        switches = (
            {} if self.short_cuts is None else {"SEALSIM_SHORT_CUTS": self.short_cuts}
        )
        return run([*command, *settings, *options, "--json", "-"], switches, statuses)

    def peak_mebibytes(self, program: str | Path) -> float:
        # GNU time, because a child of this interpreter starts out as large as the interpreter.
        with tempfile.NamedTemporaryFile("r") as report:
            self.run(program, under=("time", "--format=%M", f"--output={report.name}"))
            return int(report.read()) / 1024


def executable_in(place: Path) -> Path:
    """Of a build folder or an installation. The executable itself will do too."""
    for candidate in (place, place / "sealsim", place / "bin" / "sealsim"):
        if candidate.is_file():
            return candidate.resolve()
    sys.exit(f"{place} has no sealsim: expected a build folder or an installation")


def build_programs(build: Path) -> Path:
    """Returns their folder, which has one for each architecture."""
    run(["cmake", "--build", build, "--target", "speed_programs"])
    return build / "benchmarks" / "speed" / "programs"


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("expected at least 1")
    return int(text)


def make_parser(description: str | None, rounds: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--build",
        type=Path,
        default=DEFAULT_BUILD,
        help="the build folder to measure (default: build/release)",
    )
    parser.add_argument(
        "--rounds",
        type=positive,
        default=rounds,
        help="the most runs of each command, of which the quickest counts (default: %(default)s)",
    )
    return parser
