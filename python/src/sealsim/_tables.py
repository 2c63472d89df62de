"""Reads sealsim's CSV tables, giving each column the type of what it holds."""

from __future__ import annotations

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

import pandas as pd

# Names, digests and hex, any of which may happen to look like a number.
TEXT_COLUMNS = re.compile(
    r"program|stop|message|run|baseline_run|baseline_warning|main_core"
    r"|scheme|attack|target|outcome|note|command|symbol|address|program_address"
    r"|forged_crc32|leaking_offsets|property|verdict|finding|unconfirmed"
)
# Real numbers, which sealsim writes without a point when they happen to be whole.
REAL_COLUMNS = re.compile(
    r"(.*\.)?(cpi|normalised_ipc|mean|utilisation|\w+_rate|\w+_percent)"
    r"|area_estimate|(baseline_)?energy_estimate_nj(\..*)?"
)
# As JSON writes them, so "007" and the hex digits "1e5" are not numbers.
INTEGER = re.compile(r"0|-?[1-9][0-9]*")
NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?(e[-+][0-9]+)?")
# The apostrophe that sealsim puts before text that a spreadsheet would take for a formula.
FORMULA_GUARD = re.compile(
    r"^'(?!'*-([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?\Z)(?='*[-=+@\t\r])"
)
LARGEST_EXACT_FLOAT = 2**53


def read_table(
    path: Path, axes: Collection[str] = (), text_axes: Collection[str] = ()
) -> pd.DataFrame:
    cells = pd.read_csv(path, dtype=str, na_filter=False)
    columns = {}
    for heading, column in cells.items():
        name = FORMULA_GUARD.sub("", str(heading))
        if name in axes:
            typed = None if name in text_axes else _axis_values(column)
            columns[name] = _text(column) if typed is None else typed
            continue
        is_real = bool(REAL_COLUMNS.fullmatch(name))
        typed = None if TEXT_COLUMNS.fullmatch(name) else _values(column, is_real)
        columns[name] = _text(column).mask(column == "") if typed is None else typed
    return pd.DataFrame(columns)


def _text(cells: pd.Series[str]) -> pd.Series[str]:
    return cells.str.replace(FORMULA_GUARD, "", regex=True)


def _axis_values(cells: pd.Series[str]) -> pd.Series[Any] | None:
    """None unless the values keep apart all that their labels do, unlike 1.1 and 1.10."""
    values = _values(cells, is_real=False)
    return (
        values if values is not None and values.nunique() == cells.nunique() else None
    )


def _values(cells: pd.Series[str], is_real: bool) -> pd.Series[Any] | None:
    """Numbers or flags, with an empty cell as missing; None if the cells are neither."""
    distinct = set(cells.unique()) - {""}
    has_gaps = bool((cells == "").any())
    if distinct and distinct <= {"true", "false"}:
        flags = cells == "true"
        return flags.astype("boolean").mask(cells == "") if has_gaps else flags
    if not all(map(NUMBER.fullmatch, distinct)):
        return None
    if distinct and not is_real and all(map(INTEGER.fullmatch, distinct)):
        low, high = min(map(int, distinct)), max(map(int, distinct))
        if not has_gaps or max(-low, high) > LARGEST_EXACT_FLOAT:
            dtype = _integer_type(low, high, has_gaps)
            integers = [int(cell) if cell else None for cell in cells.tolist()]
            return pd.Series(integers, dtype=dtype) if dtype else None
    return pd.Series([float(cell or "nan") for cell in cells.tolist()], dtype=float)


def _integer_type(low: int, high: int, has_gaps: bool) -> str | None:
    if low >= -(2**63) and high < 2**63:
        return "Int64" if has_gaps else "int64"
    if low >= 0 and high < 2**64:
        return "UInt64" if has_gaps else "uint64"
    return None
