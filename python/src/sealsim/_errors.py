"""The package's exceptions and warnings."""

from ._results import AuditResult, RunResult


class Error(Exception):
    """The base of this package's exceptions. As itself: sealsim is missing, or crashed."""


class InputError(Error, ValueError):
    """sealsim refused its input, or could not write an output."""


class CheckError(Error):
    """A run or an audit did not end well. `result` holds what it did produce."""

    def __init__(self, message: str, result: RunResult | AuditResult) -> None:
        super().__init__(message)
        self.result = result

    def __reduce__(self) -> tuple[object, ...]:
        # A process pool pickles exceptions, and by default would lose `result`.
        return type(self), (str(self), self.result)


class SealsimWarning(UserWarning):
    """One of sealsim's own warnings, such as a scheme's known weakness."""


class FailureWarning(UserWarning):
    """Some of a study's runs failed.

    It is not a SealsimWarning, so that a filter for those does not hide it.
    """
