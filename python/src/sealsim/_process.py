"""Starts the program, and stops it if Python is interrupted."""

import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ._arguments import Document, as_file
from ._errors import Error, InputError

STATUS_BAD_INPUT = 2
# A study that is told to stop first cancels its Slurm jobs.
SECONDS_TO_STOP = 10


@dataclass(frozen=True)
class Finished:
    status: int
    stdout: bytes
    stderr: str

    def lines(self, prefix: str) -> list[str]:
        """The lines of standard error that start with `prefix`, without it."""
        return re.findall(f"^{re.escape(prefix)}(.*)", self.stderr, re.MULTILINE)

    def error(self) -> Error:
        """The exception for a command that gave no result."""
        message = re.search("^sealsim: (.*)", self.stderr, re.MULTILINE | re.DOTALL)
        if message:
            kind = InputError if self.status == STATUS_BAD_INPUT else Error
            return kind(message[1].strip())
        if self.status < 0:
            ending = f"was ended by a signal: {signal.strsignal(-self.status)}"
        else:
            ending = f"exited with status {self.status} and no result"
        return Error(f"sealsim {ending}\n{self.stderr}".strip())


def call(
    command: str,
    options: Sequence[str],
    document: Document,
    *operands: str,
    progress: bool = False,
) -> Finished:
    """Raises unless the exit status is 0 or 1, the two that can come with a result."""
    program = shutil.which("sealsim")
    if program is None:
        raise Error(
            "the program sealsim is not on PATH. This package only calls it: build or "
            'install sealsim, and add its folder to PATH or to os.environ["PATH"]'
        )
    with as_file(document) as name:
        # After "--", a name that starts with a dash is not an option.
        arguments = [program, command, *options, "--", name, *operands]
        status, stdout, stderr = _execute(arguments, progress)
    if isinstance(document, Mapping):
        stderr = re.sub(re.escape(name) + "(:1)?", "the dict", stderr)
    finished = Finished(status, stdout, stderr)
    if status not in (0, 1) or finished.lines("sealsim: "):
        raise finished.error()
    return finished


def _execute(arguments: list[str], progress: bool) -> tuple[int, bytes, str]:
    with tempfile.TemporaryFile() as stdout:
        try:
            child = subprocess.Popen(
                arguments,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
            )
        except OSError as error:
            raise Error(f"cannot start {arguments[0]}: {error.strerror}") from None
        with child:
            try:
                stderr = _follow(child, progress)
            except BaseException:
                _stop(child)
                raise
        stdout.seek(0)
        return child.returncode, stdout.read(), stderr


def _follow(child: subprocess.Popen[str], progress: bool) -> str:
    lines = []
    for line in child.stderr or ():
        lines.append(line)
        if progress and line.startswith(("points: ", "audits: ", "runs: ", "running ")):
            print(line, end="", file=sys.stderr, flush=True)
    child.wait()
    return "".join(lines)


def _stop(child: subprocess.Popen[str]) -> None:
    child.terminate()
    try:
        child.wait(SECONDS_TO_STOP)
    except subprocess.TimeoutExpired:
        pass
    finally:
        child.kill()
        child.wait()
