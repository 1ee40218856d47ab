"""Options that several commands share."""

import argparse
from pathlib import Path

from msgspec.structs import replace

from elbowroom.config import Data
from elbowroom.data.export import check_ending
from elbowroom.errors import UserError
from elbowroom.project.paths import Project

READING = ("encoding", "sheet", "decimal", "day_first", "date_format")


def with_reading(data: Data, arguments: argparse.Namespace) -> Data:
    """The data parameters, with those that the command line gives."""
    given = {key: getattr(arguments, key) for key in READING}
    data = replace(data, **{key: value for key, value in given.items() if value is not None})
    data.check_reading()
    return data


def check_out(project: Project, out: Path, *inputs: Path) -> None:
    check_ending(out)
    folders = project.baseline, project.metrics, project.interim
    for kept in (
        *inputs,
        *folders,
        project.assignments,
        project.segments,
        project.dropped,
        project.outlook,
    ):
        linked = out.exists() and kept.exists() and out.samefile(kept)
        if linked or out.resolve().is_relative_to(kept.resolve()):
            raise UserError(f"Writing {out} would change {kept}. Name another file with -o.")
