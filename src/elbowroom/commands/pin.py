"""`elbowroom pin`: make the current segments the baseline."""

import argparse
import re
import shutil
from pathlib import Path

import numpy as np
import pyarrow as pa

from elbowroom import paths
from elbowroom.commands.project import current_results
from elbowroom.data.customers import Customers
from elbowroom.data.export import export
from elbowroom.display import table
from elbowroom.errors import UserError, quoted
from elbowroom.outputs import atomic, digest, remove
from elbowroom.segments import baseline, labels
from elbowroom.segments.baseline import Baseline
from elbowroom.segments.model import Model

LONGEST_NAME = 80


def _given(pairs: list[str]) -> dict[str, str]:
    given: dict[str, str] = {}
    for pair in pairs:
        number, equals, name = (piece.strip() for piece in pair.partition("="))
        if not equals or not number.isdecimal():
            raise UserError(f'--name {quoted(pair)} is not of the form N=TEXT, such as 0="Cafés".')
        if len(name) > LONGEST_NAME or re.search(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", name):
            raise UserError(
                f"The name {quoted(name)} must be one line of {LONGEST_NAME} characters at most."
            )
        if given.setdefault(str(int(number)), name) != name:
            raise UserError(f"--name gives segment {number} two names. Keep one.")
    return given


def _names(numbers: list[str], before: dict[str, str], given: dict[str, str]) -> dict[str, str]:
    """Every segment's name. None is lost unless the user drops it or hands it on."""
    for number, name in given.items():
        if number not in numbers and (name or number not in before):
            raise UserError(f"There is no segment {number}. The segments are {', '.join(numbers)}.")
    for number, name in before.items():
        if name and number not in numbers and number not in given and name not in given.values():
            raise UserError(
                f"Segment {number}, {quoted(name)}, has vanished. Drop its name with "
                f"--name {number}= or give it to another segment."
            )
    names = {number: given.get(number, before.get(number, "")) for number in numbers}
    if twice := [name for name in names.values() if name and list(names.values()).count(name) > 1]:
        raise UserError(f"Two segments would be named {quoted(twice[0])}. Rename one.")
    return names


def _store(folder: Path, model: Model) -> str:
    """Write the pin's files, and return the customer list's digest."""
    numbers = np.array(model.numbers, np.int32)
    listed = (
        pa.record_batch({"id": part.ids(), "segment": numbers[labels.load(paths.LABELS, part)[0]]})
        for part in Customers.open(paths.CUSTOMERS).parts
    )
    export(folder / "customers.parquet", listed)
    with atomic(folder / "model.json") as copy:
        shutil.copyfile(paths.MODEL, copy)
    return digest([folder / "customers.parquet"])


def run(arguments: argparse.Namespace) -> None:
    given = _given(arguments.name)
    with current_results() as (repo, model):
        before = baseline.current()
        names = _names(
            [str(number) for number in sorted(model.numbers)], before.names if before else {}, given
        )
        next_number = max(max(model.numbers) + 1, before.next_number if before else 0)
        pin = baseline.pin_of(model)
        # The old pin stays whole until the index, written in one step, points to the new one.
        pinned = Baseline(pin, names, _store(baseline.folder_of(pin), model), next_number)
        pinned.save()
        repo.scm_context.quiet = True
        repo.add(str(pinned.folder))
        for old in paths.BASELINE.glob("pin-*"):
            if old.stem != pinned.folder.name:
                remove(old)
    print(table(["segment", "name"], names.items()))
    print("Pinned. Run `dvc repro`, commit data/baseline with the results, and `dvc push`.")
