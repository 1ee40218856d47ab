"""Options that several commands share."""

import argparse
from pathlib import Path

from elbowroom.data.export import check_ending
from elbowroom.errors import UserError
from elbowroom.overrides import Overrides
from elbowroom.project.paths import Project

READING = ("encoding", "sheet", "decimal", "day_first", "date_format")


def reading_options(arguments: argparse.Namespace) -> Overrides:
    """Add the options that say how to read the file."""
    given = {key: getattr(arguments, key) for key in READING}
    return Overrides.from_keywords({key: each for key, each in given.items() if each is not None})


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
