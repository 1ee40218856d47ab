"""Which elbowroom a project's generated files are for."""

import re

from elbowroom import __version__
from elbowroom.errors import UserError
from elbowroom.project.paths import Project

UNSTAMPED = "0.1.0"
UPGRADE = "Run `elbowroom upgrade`, then `dvc repro`."


def of(project: Project) -> str:
    """A folder without a pipeline has nothing to upgrade."""
    if not project.pipeline.exists():
        return __version__
    stamp = re.search(r"Written by elbowroom (\d+\.\d+\.\d+)", project.pipeline.read_text("utf-8"))
    return stamp[1] if stamp else UNSTAMPED


def is_newer(project: Project) -> bool:
    theirs, ours = ([int(n) for n in each.split(".")] for each in (of(project), __version__))
    return theirs > ours


def mismatch(project: Project) -> str | None:
    if of(project) == __version__:
        return None
    remedy = "Install that version." if is_newer(project) else UPGRADE
    return f"This project is for elbowroom {of(project)}, and {__version__} is installed. {remedy}"


def require_current(project: Project) -> None:
    if said := mismatch(project):
        raise UserError(said)
