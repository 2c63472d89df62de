"""What `run`, `audit` and `attack` return."""

from __future__ import annotations

import math
from dataclasses import dataclass, fields
from typing import Any

import pandas as pd


@dataclass(frozen=True, repr=False)
class RunResult:
    """One run. The attributes are the keys of `sealsim run --json`, and `json` has all of them."""

    stop: str
    message: str
    exit_code: int | None
    cycles: int
    instructions: int
    cpi: float
    total_cycles: int
    cpi_stack: dict[str, int]
    stats: dict[str, float]
    reports: list[int]
    alarms: list[dict[str, Any]]
    warnings: list[str]
    config: dict[str, Any]
    attack: dict[str, Any] | None
    energy_estimate: dict[str, Any] | None
    ok: bool
    stdout_bytes: bytes
    json: dict[str, Any]

    @classmethod
    def _from_json(cls, json: dict[str, Any], ok: bool, stdout: bytes) -> RunResult:
        values = _field_values(
            cls,
            json,
            cpi=float(_nan_for_null(json["cpi"])),
            stats={name: _nan_for_null(n) for name, n in json["stats"].items()},
            ok=ok,
            stdout_bytes=stdout,
        )
        return cls(**values)

    @property
    def stdout(self) -> str:
        """What the guest printed, read as UTF-8."""
        return self.stdout_bytes.decode(errors="replace")

    def _ending(self) -> str:
        ending = self.stop
        if self.exit_code is not None:
            ending += f" with code {self.exit_code}"
        elif self.message:
            ending += f": {self.message}"
        if self.alarms and self.stop != "alarm":
            ending += f", after an alarm: {self.alarms[0]['reason']}"
        return ending

    def __repr__(self) -> str:
        parts = [self._ending(), f"{self.cycles} cycles"]
        if self.instructions:
            parts.append(f"{self.instructions} instructions, cpi {self.cpi:.3f}")
        if self.attack:
            parts.append(f"attack {self.attack['outcome']}")
        return f"<RunResult {', '.join(parts)}>"


@dataclass(frozen=True, repr=False)
class AuditResult:
    """An audit. The attributes are the keys of `sealsim audit --json`; `text` is its report."""

    verdicts: dict[str, str]
    complete: bool
    findings: list[dict[str, Any]]
    unconfirmed: list[dict[str, Any]]
    failures: list[dict[str, Any]]
    notes: list[str]
    text: str
    json: dict[str, Any]

    @classmethod
    def _from_json(cls, json: dict[str, Any], text: str) -> AuditResult:
        # As in the report: a search that did not finish must not read as none-found.
        verdicts = {
            name: verdict if json["complete"] or verdict == "broken" else "incomplete"
            for name, verdict in json["verdicts"].items()
        }
        return cls(**_field_values(cls, json, verdicts=verdicts, text=text))

    def __repr__(self) -> str:
        verdicts = (f"{name} {verdict}" for name, verdict in self.verdicts.items())
        return f"<AuditResult {', '.join(verdicts)}>"


@dataclass(frozen=True, repr=False, eq=False)
class CampaignResult:
    """An attack campaign: trials.csv, audit.csv, and the slowdown under each scheme."""

    trials: pd.DataFrame
    audits: pd.DataFrame
    overhead_percent: pd.Series[float]

    @property
    def outcomes(self) -> pd.DataFrame:
        """How many trials of each scheme and attack had each outcome."""
        counts = self.trials.groupby(["scheme", "attack", "outcome"], sort=False).size()
        return counts.unstack(fill_value=0)

    def __repr__(self) -> str:
        return f"<CampaignResult of {len(self.trials)} trials>\n{self.outcomes!r}"


def _field_values(cls: type, json: dict[str, Any], **given: Any) -> dict[str, Any]:
    """Each field that is not `given` takes the value of its name in `json`."""
    values = {**json, "json": json, **given}
    return {field.name: values.get(field.name) for field in fields(cls)}


def _nan_for_null(value: float | None) -> float:
    return math.nan if value is None else value
