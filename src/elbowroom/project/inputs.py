"""The folder data/raw, which DVC hashes whole, since dvc.yaml cannot list the side tables."""

import re
from pathlib import Path

from elbowroom.config import Data
from elbowroom.notices import Notice, warning
from elbowroom.project.paths import Project
from elbowroom.storage import unix_line_ends

IN_GIT = (".dvc", ".md")
IGNORED = r"\..*|~\$.*|Thumbs\.db|desktop\.ini|.*\.csv-.{8}"  # see .dvcignore


def _is_stray(path: Path, data: Data) -> bool:
    known = (
        path.suffix in IN_GIT or re.fullmatch(IGNORED, path.name) or Path(f"{path}.dvc").exists()
    )
    return not known and not any(
        Path(own).is_relative_to(path) for own in [*data.inputs, *data.public]
    )


def settle(project: Project, data: Data) -> list[Notice]:
    """Make the folder what a clone will have, and name what a clone would lack."""
    for tracker in project.raw.rglob("*.dvc"):
        unix_line_ends(tracker)
    notices = [
        warning(f"DVC does not see changes to {join.path}.", "Move it to data/raw.")
        for join in data.join
        if not Path(join.path).resolve().is_relative_to(project.raw.resolve())
    ]
    return notices + [
        warning(
            f"{project.relative(path)} is no input, and CI's dvc.lock will differ without it.",
            "Move it elsewhere, or run `dvc add` on it.",
        )
        for path in sorted(project.raw.glob("*"))
        if _is_stray(path, data)
    ]
