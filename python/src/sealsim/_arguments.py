"""Turns Python values into sealsim's arguments."""

import json
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from ._errors import InputError

StrPath = str | os.PathLike[str]
Document = StrPath | Mapping[str, Any]
"""A shipped name, a file's path, or the file's content."""


def plain(value: Any) -> Any:
    """`value` in the types that JSON has."""
    if hasattr(value, "tolist"):  # numpy's scalars and arrays, and pandas' series
        value = value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return {plain(key): plain(item) for key, item in value.items()}
    if isinstance(value, Sequence) and not isinstance(value, str | bytes | bytearray):
        return [plain(item) for item in value]
    return value


def to_json(value: object, what: str) -> str:
    try:
        return json.dumps(plain(value), allow_nan=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} cannot be written as JSON: {error}") from None


def common_options(
    settings: Mapping[str, object] | None,
    plugins: StrPath | Iterable[StrPath],
    options: Sequence[StrPath],
    **named: object,
) -> list[str]:
    """Each of `named` that is not None becomes --NAME=VALUE."""
    if isinstance(options, str):
        raise InputError(f"options is {options!r}: expected a list of arguments")
    if not isinstance(settings, Mapping | None):
        raise InputError(f"set is {settings!r}: expected a dict of paths and values")
    words = []
    for path, value in (settings or {}).items():
        if "=" in path:
            raise InputError(f"set has the key {path!r}: expected a path with no =")
        # Strings are quoted too, so that "null" or "[1]" stays text.
        words.append(f"--set={path}={to_json(value, f'the value of {path}')}")
    if isinstance(plugins, str | os.PathLike):
        plugins = [plugins]
    words += [f"--plugin={os.path.abspath(plugin)}" for plugin in plugins]
    for name, value in named.items():
        if value is not None:
            words.append(f"--{name.replace('_', '-')}={plain(value)}")
    return words + [os.fspath(option) for option in options]


@contextmanager
def as_file(document: Document) -> Iterator[str]:
    """The name under which sealsim finds `document`."""
    if not isinstance(document, Mapping):
        yield os.fspath(document)
        return
    text = to_json(document, "the dict")
    with ExitStack() as stack:
        # sealsim takes a file's paths as relative to that file, so it has to be in this folder.
        try:
            file = stack.enter_context(
                tempfile.NamedTemporaryFile(
                    "w", dir=".", prefix=".sealsim-", suffix=".json"
                )
            )
        except OSError as error:
            raise InputError(
                "a dict is passed as a temporary file in the current folder, which cannot be "
                f"written ({error.strerror}): change folder, or give a file's path"
            ) from None
        file.write(text)
        file.flush()
        yield os.path.basename(file.name)
