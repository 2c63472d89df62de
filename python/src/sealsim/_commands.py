"""The four commands."""

import json
import os
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from ._arguments import Document, StrPath, common_options, plain, to_json
from ._errors import CheckError, FailureWarning, SealsimWarning
from ._process import Finished, call
from ._results import AuditResult, CampaignResult, RunResult
from ._tables import read_table

# The outcomes that say nothing about the attack, because the trial itself went wrong.
FAILED_TRIALS = ("error", "false-alarm")
AUDIT_COLUMNS = ["scheme", "property", "verdict", "finding", "unconfirmed", "command"]


def run(
    config: Document,
    program: StrPath | None = None,
    *,
    set: Mapping[str, object] | None = None,
    plugins: StrPath | Iterable[StrPath] = (),
    max_cycles: int | None = None,
    attack: Document | None = None,
    energy: bool = False,
    check: bool = True,
    options: Sequence[StrPath] = (),
) -> RunResult:
    """Simulate one program on one platform, as `sealsim run` does.

    `config` and `attack` are each a shipped name, a path or a dict. `set` changes parameters,
    as in `{"dcache.size": "4KiB"}`, and `options` holds further command-line arguments.

    Raises CheckError for an alarm, a fault, a limit or an exit code other than 0, unless `check`
    is false. Under an `attack` those are part of the verdict, and raise nothing.
    """
    with _folder() as scratch:
        file = scratch / "result.json"
        words = common_options(
            set,
            plugins,
            options,
            json=file,
            max_cycles=max_cycles,
            attack=None if attack is None else to_json(attack, "attack"),
        )
        words += ["--energy"] if energy else []
        operands = [] if program is None else [os.fspath(program)]
        finished = call("run", words, config, *operands)
        content = _read_json(file, finished)
    result = RunResult._from_json(content, finished.status == 0, finished.stdout)
    _warn(finished, result.warnings)
    if check and result.attack and result.attack["outcome"] in FAILED_TRIALS:
        raise CheckError("{outcome}: {note}".format_map(result.attack), result)
    if check and not result.attack and not result.ok:
        raise CheckError(result._ending(), result)
    return result


def audit(
    config: Document,
    *,
    set: Mapping[str, object] | None = None,
    plugins: StrPath | Iterable[StrPath] = (),
    effort: float | None = None,
    seed: int | None = None,
    only: str | None = None,
    controller: str | None = None,
    out: StrPath | None = None,
    check: bool = True,
    options: Sequence[StrPath] = (),
) -> AuditResult:
    """Search a scheme for flaws, as `sealsim audit` does. Findings are saved only in an `out`.

    A flaw is a result. Raises CheckError if a search could not finish, unless `check` is false.
    """
    with _folder() as scratch, _folder(out) as folder:
        file = scratch / "result.json"
        words = common_options(
            set,
            plugins,
            options,
            json=file,
            out=folder,
            effort=effort,
            seed=seed,
            only=only,
            controller=controller,
        )
        finished = call("audit", words, config)
        content = _read_json(file, finished)
    text = finished.stdout.decode(errors="replace")
    if out is None:
        # The saved findings went with the temporary folder.
        text = re.sub(r"(?m)^  saved as .*\n", "", text)
        for finding in content["findings"]:
            finding.pop("file", None)
    result = AuditResult._from_json(content, text)
    _warn(finished, [])
    if check and not result.complete:
        reason = result.failures[0]["message"]
        raise CheckError(f"the audit is incomplete: {reason}", result)
    return result


def sweep(
    study: Document,
    *,
    set: Mapping[str, object] | None = None,
    plugins: StrPath | Iterable[StrPath] = (),
    out: StrPath | None = None,
    jobs: int | None = None,
    progress: bool = False,
    options: Sequence[StrPath] = (),
) -> pd.DataFrame:
    """Run a sweep, as `sealsim sweep` does, and return results.csv: a row for each point.

    `study` is a shipped name, a path or a dict. With `out`, the results and the report stay in
    that folder, and the next call makes only the runs that are missing there.

    Points that fail give a FailureWarning, and are true in the added column `failed`.
    """
    if isinstance(study, Mapping) and "extends" not in study:
        # The report would otherwise take its title from the name of a temporary file.
        study = {"description": "Sweep", **study}
    with _folder(out) as folder:
        words = common_options(set, plugins, options, out=folder, jobs=jobs)
        finished = call("sweep", words, study, progress=progress)
        manifest = _read_manifest(folder, finished)
        axes = [axis for together in manifest["axes"] for axis in together]
        table = read_table(folder / "results.csv", axes, _text_axes(study))
    if "failed" not in axes:
        table.insert(1 + len(axes), "failed", table["message"].notna())
    _warn(finished, manifest["warnings"])
    _warn_of_failures(finished, f"{table['message'].count()} of {len(table)} points")
    return table


def attack(
    campaign: Document,
    *,
    set: Mapping[str, object] | None = None,
    plugins: StrPath | Iterable[StrPath] = (),
    out: StrPath | None = None,
    jobs: int | None = None,
    progress: bool = False,
    options: Sequence[StrPath] = (),
) -> CampaignResult:
    """Run an attack campaign, as `sealsim attack` does. The arguments are those of `sweep`.

    An attack that gets through is a result. Trials with the outcome `error` or `false-alarm`,
    and failed runs for the slowdown, give a FailureWarning.
    """
    with _folder(out) as folder:
        words = common_options(set, plugins, options, out=folder, jobs=jobs)
        finished = call("attack", words, campaign, progress=progress)
        manifest = _read_manifest(folder, finished)
        trials = read_table(folder / "trials.csv")
        if manifest["audit_effort"]:
            audits = read_table(folder / "audit.csv")
        else:
            audits = pd.DataFrame(columns=AUDIT_COLUMNS)
    overheads = {each["name"]: each["overhead_percent"] for each in manifest["schemes"]}
    _warn(finished, manifest["warnings"])
    _warn_of_failures(finished, "some of the campaign's runs")
    return CampaignResult(
        trials, audits, pd.Series(overheads, dtype=float, name="overhead_percent")
    )


@contextmanager
def _folder(kept: StrPath | None = None) -> Iterator[Path]:
    if kept is not None:
        yield Path(kept)
        return
    with TemporaryDirectory(prefix="sealsim-") as name:
        yield Path(name)


def _read_json(file: Path, finished: Finished) -> Any:
    try:
        return json.loads(file.read_bytes())
    except (FileNotFoundError, ValueError):
        raise finished.error() from None


def _read_manifest(folder: Path, finished: Finished) -> Any:
    # If this call wrote no report, the folder's tables are those of an earlier study.
    if not finished.lines("wrote "):
        raise finished.error()
    return _read_json(folder / "study.json", finished)


def _text_axes(study: Document) -> list[str]:
    """The axes to which a dict gives strings, which a CSV file cannot tell from numbers."""
    axes = plain(study.get("axes") or {}) if isinstance(study, Mapping) else {}
    return [name for name, values in axes.items() if _has_strings(values)]


def _has_strings(axis: object) -> bool:
    if isinstance(axis, dict):
        return any(isinstance(name, str) for name in axis.get("cases", ()))
    return any(isinstance(v, str) for v in (axis if isinstance(axis, list) else [axis]))


def _warn(finished: Finished, stored: list[str]) -> None:
    for message in dict.fromkeys([*stored, *finished.lines("warning: ")]):
        warnings.warn(message, SealsimWarning, stacklevel=3)


def _warn_of_failures(finished: Finished, what: str) -> None:
    if failures := finished.lines("failed: "):
        message = f"{what} failed. The first: {failures[0]}"
        warnings.warn(message, FailureWarning, stacklevel=3)
