"""Writing files whole or not at all, in one canonical form."""

import csv
import glob
import hashlib
import io
import json
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from elbowroom.errors import UserError
from elbowroom.records import to_json

# Text that a spreadsheet would run, unless it is merely a negative number.
FORMULA = r"^(\s*[=+@-]|[\t\r])"
NEGATIVE = r"^-[0-9]+(\.[0-9]+)?$"


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def clear_leftovers(near: Path) -> None:
    """Remove what killed runs left of `temporary`."""
    for stale in near.parent.glob(f".{glob.escape(near.name)}.*.partial"):
        from psutil import pid_exists

        pid = stale.name.split(".")[-2]
        if pid.isdecimal() and (int(pid) == os.getpid() or not pid_exists(int(pid))):
            remove(stale)


@contextmanager
def temporary(near: Path) -> Iterator[Path]:
    """Give a name beside `near` that git and DVC ignore."""
    clear_leftovers(near)
    partial = near.with_name(f".{near.name}.{os.getpid()}.partial")
    try:
        near.parent.mkdir(parents=True, exist_ok=True)
        yield partial
    finally:
        if partial.exists():
            remove(partial)


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Give a file or folder to write, which takes the name `path` once it is complete."""
    try:
        with temporary(path) as partial:
            yield partial
            if partial.is_dir():
                remove(path)
            partial.replace(path)
    except OSError as error:
        raise UserError(
            f"Cannot write {path}: {os.strerror(error.errno) if error.errno else error}. "
            "Check the free space and the folder's permissions, then run again."
        ) from None


def write_text(path: Path, text: str) -> None:
    with atomic(path) as partial:
        partial.write_bytes(text.encode())


def write_json(path: Path, value: Any) -> None:
    write_text(path, to_json(value))


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _as_text(cell: Any) -> Any:
    risky = isinstance(cell, str) and re.match(FORMULA, cell) and not re.match(NEGATIVE, cell)
    return f"'{cell}" if risky else cell


def csv_text(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_as_text, row) for row in [header, *rows])
    return text.getvalue()


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    write_text(path, csv_text(header, rows))


def digest(files: list[Path]) -> str:
    """Give the SHA-256 of the files, one after another."""
    running = hashlib.sha256()
    for path in files:
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: running)
    return running.hexdigest()


def unix_line_ends(path: Path) -> None:
    """Rewrite a file as git will store it.

    On Windows, DVC writes its files with CRLF, and hashes them so.
    """
    if b"\r\n" in path.read_bytes():
        write_text(path, path.read_text("utf-8"))
