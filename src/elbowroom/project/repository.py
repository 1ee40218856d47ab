"""What commands ask of the project that they run in."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from elbowroom.project import paths
from elbowroom.config import Data
from elbowroom.data.export import check_ending
from elbowroom.errors import UserError
from elbowroom.project import baseline
from elbowroom.model.model import Model

READING = ("encoding", "sheet", "decimal", "day_first", "date_format")


def with_options(data: Data, arguments: argparse.Namespace) -> Data:
    """The data parameters, with those that the command line gives."""
    given = {key: getattr(arguments, key) for key in READING}
    data = replace(data, **{key: value for key, value in given.items() if value is not None})
    data.check_reading()
    return data


def check_out(out: Path, *inputs: Path) -> None:
    check_ending(out)
    for kept in (
        *inputs,
        paths.BASELINE,
        paths.METRICS,
        paths.INTERIM,
        paths.ASSIGNMENTS,
        paths.SEGMENTS,
        paths.DROPPED,
    ):
        if out.resolve().is_relative_to(kept.resolve()) or (
            out.exists() and kept.exists() and out.samefile(kept)
        ):
            raise UserError(f"Writing {out} would change {kept}. Name another file with -o.")


@contextmanager
def current_results() -> Iterator[tuple[Any, Model]]:
    """The locked DVC repository and its model, unless the stages up to `fit` have work to do."""
    from dvc.exceptions import DvcException
    from dvc.repo import Repo, lock_repo

    model, pinned = Model.open(paths.MODEL), baseline.current()
    try:
        with Repo() as repo, lock_repo(repo):
            stale = repo.status(["load", "standardise", "elbow", "fit"])
            # Pinning itself changes the baseline, but not the segments.
            only_the_pin = [{"changed deps": {str(paths.BASELINE): "modified"}}]
            if pinned and pinned.pins(model) and stale.get("fit") == only_the_pin:
                del stale["fit"]
            if stale:
                raise UserError(
                    f"The results are out of date ({', '.join(stale)}). Run `dvc repro` first."
                )
            yield repo, model
    except DvcException as error:
        raise UserError(f"DVC says: {error}") from None
