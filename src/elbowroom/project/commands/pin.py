"""`elbowroom pin`: make the current segments the baseline.

It may be stopped at any point. The new pin is stored and tracked first, then the index turns to it
in one step, and only then does the old pin go.
"""

import argparse
import re
import shutil
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from elbowroom.data.export import export
from elbowroom.data.parts import Part
from elbowroom.describe.means import SMALLEST_IN_GIT
from elbowroom.display import table
from elbowroom.errors import UserError, listed, quoted
from elbowroom.model import labels
from elbowroom.model.model import Model
from elbowroom.pipeline import steps
from elbowroom.project import baseline, params
from elbowroom.project.paths import Project
from elbowroom.project.repository import current_results
from elbowroom.project.stages import Saved
from elbowroom.storage import atomic, digest, remove, unix_line_ends

LONGEST_NAME = 80


def _given(pairs: list[str]) -> dict[int, str]:
    given: dict[int, str] = {}
    for pair in pairs:
        number, equals, name = (piece.strip() for piece in pair.partition("="))
        if not equals or not number.isdecimal():
            raise UserError(f'--name {quoted(pair)} is not of the form N=TEXT, such as 0="Cafés".')
        if len(name) > LONGEST_NAME or re.search(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", name):
            raise UserError(
                f"The name {quoted(name)} must be one line of {LONGEST_NAME} characters at most."
            )
        if given.setdefault(int(number), name) != name:
            raise UserError(f"--name gives segment {number} two names. Keep one.")
    return given


def _names(numbers: list[int], before: dict[int, str], given: dict[int, str]) -> dict[int, str]:
    """Give every segment's name. None is lost unless the user drops it or hands it on."""
    for number, name in given.items():
        if number not in numbers and (name or number not in before):
            raise UserError(
                f"There is no segment {number}. The segments are {listed(list(map(str, numbers)))}."
            )
    for number, name in before.items():
        if name and number not in numbers and number not in given and name not in given.values():
            raise UserError(
                f"Segment {number}, {quoted(name)}, is gone. Drop its name with "
                f"--name {number}= or give it to another segment."
            )
    names = {number: given.get(number, before.get(number, "")) for number in numbers}
    for name, uses in Counter(names.values()).items():
        if name and uses > 1:
            raise UserError(f"Two segments would be named {quoted(name)}. Rename one.")
    return names


def _store(project: Project, folder: Path, model: Model) -> str:
    """Write the pin's files, and return the customer list's digest."""
    numbers = np.array(model.numbers, np.int32)
    dataset = Saved(project).dataset

    def rows(part: Part) -> pa.RecordBatch:
        segments = numbers[labels.load(project.labels, part)[0]]
        return pa.record_batch(
            {"id": part.ids(), "segment": segments, "value": part.worth(dataset.value)}
        )

    export(folder / baseline.CUSTOMERS, map(rows, dataset.parts))
    with atomic(folder / baseline.MODEL) as copy:
        shutil.copyfile(project.model, copy)
    return digest([folder / baseline.CUSTOMERS])


def _drafts(project: Project, model: Model) -> dict[int, str]:
    """Give the labels that may go in git."""
    results = Saved(project)
    with project.workspace("pin") as results.work:
        steps.summarise.run(results)
    found = zip(model.numbers, model.sizes, results.summary.labels, strict=True)
    return {number: label for number, size, label in sorted(found) if size >= SMALLEST_IN_GIT}


def _track(project: Project, repo: Any, pin: str) -> None:
    """Do as `dvc add`, but never leave the pin's files or its .dvc file half written."""
    from dvc.utils.serialize import dump_yaml

    tracker = baseline.tracker(project, pin)
    if not tracker.exists():
        tracker = baseline.pending_tracker(project, pin)
    stage = repo.stage.create(
        single_stage=True,
        validate=False,
        fname=str(tracker.absolute()),
        wdir=str(project.baseline.absolute()),
        outs=[baseline.folder_of(project, pin).name],
    )
    stage.add_outs(relink=False)
    with atomic(tracker) as temporary:
        dump_yaml(temporary, stage.dumpd())
        unix_line_ends(temporary)


def _drop_earlier_pins(project: Project) -> None:
    """Trackers go first: DVC stops at one whose folder is missing."""
    pinned = baseline.index(project)
    current = baseline.tracker(project, pinned.pin) if pinned else None
    for path in set(project.baseline.glob("pin-*.dvc")) - {current}:
        remove(path)
    baseline.clear_unfinished(project)


def run(arguments: argparse.Namespace) -> None:
    project, given = Project(Path()), _given(arguments.name)
    with current_results(project) as (repo, model):
        before = baseline.index(project)
        names = _names(sorted(model.numbers), before.names if before else {}, given)
        next_number = max(model.numbers) + 1
        if before:
            next_number = max(next_number, before.next_number)
        pin = model.version
        try:
            list_digest = _store(project, baseline.folder_of(project, pin), model)
            _track(project, repo, pin)
            config = params.read(project.params)
            drafts = _drafts(project, model)
            index = baseline.Index(pin, names, list_digest, next_number, config, drafts)
            baseline.save(project, index)
        finally:
            _drop_earlier_pins(project)
    print(table(["segment", "name"], names.items()))
    print("Pinned. Run `dvc repro`, commit data/baseline with the results, and `dvc push`.")
