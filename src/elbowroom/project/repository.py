"""What commands ask of git and DVC."""

import os
import shutil
import sqlite3
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from elbowroom.errors import UserError
from elbowroom.model.model import Model
from elbowroom.model.stored import open_model
from elbowroom.project import baseline, version
from elbowroom.project.paths import Project

UP_TO_FIT = ["load", "standardise", "elbow", "fit"]
# Inside a git hook, these would point git at another repository.
ELSEWHERE = ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE")
DISK = "Check the free disk space, then run again."


def attempt(project: Project, *command: str) -> subprocess.CompletedProcess[str]:
    if not shutil.which("git"):
        raise UserError("git is not installed, and DVC needs it. Install git and run this again.")
    environment = {key: value for key, value in os.environ.items() if key not in ELSEWHERE}
    options: dict[str, Any] = {"capture_output": True, "encoding": "utf-8", "errors": "replace"}
    return subprocess.run(command, cwd=project.root, env=environment, **options)


def run(project: Project, *command: str) -> str:
    done = attempt(project, *command)
    if done.returncode:
        raise UserError(f"`{' '.join(command)}` failed: {done.stderr.strip() or DISK}")
    return done.stdout


def first_commit(project: Project, inputs: list[str]) -> None:
    """The user's files go to DVC and the rest to git, where experiments need a first commit."""
    if untracked := [path for path in inputs if not (project.root / f"{path}.dvc").exists()]:
        run(project, sys.executable, "-m", "dvc", "add", *untracked)
    run(project, "git", "add", "--all")
    author = []
    if attempt(project, "git", "var", "GIT_COMMITTER_IDENT").returncode:
        author = ["-c", "user.name=elbowroom init", "-c", "user.email="]
    run(project, "git", *author, "commit", "--quiet", "--message", "Start the segmentation project")


def config(project: Project, level: str) -> Any:
    """Open DVC's configuration, to be edited within `with`."""
    from dvc.config import Config

    return Config(str(project.root / ".dvc")).edit(level)


@contextmanager
def current_results(project: Project) -> Iterator[tuple[Any, Model]]:
    """Lock the DVC repository and give its model, unless stages up to `fit` must run."""
    from dvc.exceptions import DvcException
    from dvc.repo import Repo, lock_repo

    version.require_current(project)
    model, pinned = open_model(project.model), baseline.index(project)
    try:
        with Repo(str(project.root)) as repo, lock_repo(repo):
            stale = repo.status(UP_TO_FIT)
            # Pinning itself changes the baseline, but not the segments.
            if pinned and pinned.pin == model.version:
                only_the_pin = [{"changed deps": {str(project.baseline): "modified"}}]
                stale = {stage: why for stage, why in stale.items() if why != only_the_pin}
            if stale:
                raise UserError(
                    f"The results are out of date ({', '.join(stale)}). Run `dvc repro` first."
                )
            yield repo, model
    except DvcException as error:
        raise UserError(f"DVC says: {error}") from None
    except sqlite3.OperationalError as error:
        raise UserError(f"DVC cannot update its records: {error}. {DISK}") from None
