"""`elbowroom init`: a ready project, on the user's file or on the example."""

import argparse
import shutil
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from typing import Any

from elbowroom import params
from elbowroom.commands import scaffold
from elbowroom.commands.project import READING, with_options
from elbowroom.data.customers import Customers
from elbowroom.data.loading import load
from elbowroom.display import table
from elbowroom.errors import UserError, counted
from elbowroom.outputs import remove, scratch
from elbowroom.params import Data
from elbowroom.proposal import propose
from elbowroom.read import open_source


def _trial(data: Data, missing: str) -> Customers:
    with scratch("init") as spill:
        return load(replace(data, missing=missing), spill / "customers", spill)


def _choose_missing(data: Data) -> tuple[str, list[str]]:
    """Load the whole file once, to count its empty cells and to meet its troubles early."""
    try:
        customers = _trial(data, "zero")
        count = customers.filled
        choice, what = "drop" if data.lines else "median", counted(count, "empty cell")
    except UserError:  # an id or a date cannot be filled
        customers = _trial(data, "drop")
        count = customers.dropped.get("empty_cells", 0)
        choice, what = "drop", f"{counted(count, 'row')} with empty cells"
    notes = [note for note in customers.notes if not note.startswith("Filled")]
    if not count:
        return "error", notes
    return choice, [*notes, f"The file has {what}, so params.yaml says `missing: {choice}`."]


def _adopt(file: Path, folder: Path, arguments: argparse.Namespace) -> dict[str, Any]:
    """Copy the file into the project, and propose its `data` parameters."""
    given = with_options(Data(str(file), None, [], []), arguments)
    spill = folder / "spill"
    spill.mkdir()
    source = open_source(given, [], spill)
    proposal = propose(source)
    remove(spill)
    # DVC reads ${…} in a path as a parameter, and git reads some signs as patterns.
    name = "".join(
        "_" if sign in '${}[]*?\\"' else sign for sign in file.resolve().name if sign.isprintable()
    )
    path = Path("data/raw") / Path(name).with_suffix(file.suffix)
    (folder / path).parent.mkdir(parents=True)
    (shutil.copytree if file.is_dir() else shutil.copyfile)(file, folder / path)

    data = (
        {"path": path.as_posix(), "public": []}
        | proposal.data
        | {key: getattr(given, key) for key in READING}
    )
    settings = scaffold.write_params(folder, data)
    print(
        f"{source.name}:",
        table(["column", "role", "why"], proposal.roles, str.ljust),
        sep="\n",
    )
    try:
        with chdir(folder):
            data["missing"], notes = _choose_missing(params.check(settings).data)
    except UserError as error:
        notes = [f"`dvc repro` will stop until this is settled: {error}"]
    for note in notes:
        print(note)
    return data


def _build(folder: Path, arguments: argparse.Namespace) -> None:
    data = _adopt(arguments.data, folder, arguments) if arguments.data else {}
    scaffold.write_params(folder, data)
    scaffold.write_files(folder, example=not data)
    scaffold.start_tracking(folder, data.get("path"))


def run(arguments: argparse.Namespace) -> None:
    folder = arguments.folder.resolve()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{arguments.folder} exists and is not empty. Name a new folder.")
    if arguments.data and folder.is_relative_to(arguments.data.resolve()):
        raise UserError(f"{arguments.folder} is inside the data. Name a folder elsewhere.")
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _build(folder, arguments)
    except BaseException:
        for path in made[-1:] or folder.iterdir():
            remove(path)
        raise
    print(f"\nThe project is ready. Check params.yaml, then run `dvc repro` in {arguments.folder}.")
