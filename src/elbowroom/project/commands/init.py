"""`elbowroom init`: a ready project, on the user's file or on the example."""

import argparse
import shutil
from contextlib import chdir
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from elbowroom.project import scaffold
from elbowroom.project.repository import with_options
from elbowroom.config import Data
from elbowroom.data.loading import open_table
from elbowroom.errors import UserError
from elbowroom.storage import remove, scratch
from elbowroom.proposal import propose
from elbowroom.proposal.trial import load_somehow
from elbowroom.read import open_source
from elbowroom.records import to_plain


def _adopt(file: Path, folder: Path, arguments: argparse.Namespace) -> dict[str, Any]:
    """Copy the file into the project, and propose its `data` parameters."""
    given = with_options(Data(str(file)), arguments)
    spill = folder / "spill"
    spill.mkdir()
    source = open_source(given, [], spill)
    proposal = propose(source, given)
    remove(spill)
    # DVC reads ${…} in a path as a parameter, and git reads some signs as patterns.
    name = "".join(
        "_" if sign in '${}[]*?\\"' else sign for sign in file.resolve().name if sign.isprintable()
    )
    path = Path("data/raw") / Path(name).with_suffix(file.suffix)
    (folder / path).parent.mkdir(parents=True)
    (shutil.copytree if file.is_dir() else shutil.copyfile)(file, folder / path)

    data = replace(proposal.data, path=path.as_posix())
    print(f"{source.name}:", proposal, sep="\n")
    try:
        data.check()
        with chdir(folder), scratch("init") as spill:
            trial = load_somehow(open_table(data, spill), data, spill)
        data = trial.data
        print("", trial.dataset.books, *trial.dataset.notices, *trial.notices, sep="\n")
    except UserError as error:
        print(f"`dvc repro` will stop until this is settled: {error}")
    return dict(to_plain(data))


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
