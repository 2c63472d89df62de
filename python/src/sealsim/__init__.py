"""Run sealsim from Python: `run`, `sweep`, `attack` and `audit` call the program on PATH."""

from importlib.metadata import version

from ._commands import attack, audit, run, sweep
from ._errors import CheckError, Error, FailureWarning, InputError, SealsimWarning
from ._results import AuditResult, CampaignResult, RunResult

__version__ = version("sealsim")
__all__ = [
    "AuditResult",
    "CampaignResult",
    "CheckError",
    "Error",
    "FailureWarning",
    "InputError",
    "RunResult",
    "SealsimWarning",
    "attack",
    "audit",
    "run",
    "sweep",
]

# Tracebacks then name sealsim.InputError, which users can import, and not its private module.
for _public in (CheckError, Error, FailureWarning, InputError, SealsimWarning):
    _public.__module__ = __name__
