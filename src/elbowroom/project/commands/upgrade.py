"""`elbowroom upgrade`: bring a project's generated files to the installed version."""

import argparse
import re
from pathlib import Path

from elbowroom import __version__
from elbowroom.errors import UserError, listed
from elbowroom.pipeline.steps import STAGES
from elbowroom.project import params, repository, requirements, scaffold, version
from elbowroom.project.paths import Project
from elbowroom.storage import remove, write_text

REQUIREMENTS = "requirements.txt"
PYTHON = r'python-version: "[\d.]+"'
LISTS = (".gitignore", ".gitattributes", ".dvcignore")  # to which users add lines


def _edited(project: Project) -> list[str]:
    """Give the generated files with changes that no commit holds."""

    def status(*names: str) -> list[str]:
        lines = repository.run(project, "git", "status", "--porcelain", "-uall", "--", *names)
        return [line[3:] for line in lines.splitlines()]

    # A new pin is what the old launcher asks for, and is about to be written anyway.
    difference = repository.run(project, "git", "diff", "HEAD", "-U0", "--", REQUIREMENTS)
    changed = [line for line in difference.splitlines()[4:] if line[0] in "+-"]
    only_the_pin = all("elbowroom" in line for line in changed)
    return status(*scaffold.GENERATED) + ([] if only_the_pin else [REQUIREMENTS])


def _with_own_stages(new: str, old: str) -> str:
    """The user's own stages, and sections such as `plots`, stay."""
    yaml = params.editor()
    ours, theirs = yaml.load(new), yaml.load(old)
    own = {name: stage for name, stage in theirs.pop("stages").items() if name not in STAGES}
    if not own and not theirs:
        return new
    ours["stages"].update(own)
    ours.update(theirs)
    return params.as_text(yaml, ours)


def _with_own_lines(new: str, old: str) -> str:
    known = set(new.splitlines())
    own = [line for line in old.splitlines() if line not in known and "crosscheck" not in line]
    return new + "".join(f"{line}\n" for line in own)


def _rewritten(project: Project, name: str, new: str) -> str:
    path = project.root / name
    if not path.exists():
        return new
    old = path.read_text("utf-8")
    if name == "dvc.yaml":
        return _with_own_stages(new, old)
    if name in LISTS:
        return _with_own_lines(new, old)
    commits = repository.run(project, "git", "log", "--format=%h", "--", name).split()
    if name == scaffold.WORKFLOW and len(commits) > 1 and old != new:
        print(f"{name} is kept, since it has been changed, as for a remote's credentials.")
        return re.sub(PYTHON, re.findall(PYTHON, new)[0], old)
    return new


def _forget_the_crosscheck(project: Project) -> None:
    for file in project.metrics.glob("crosscheck.*"):
        remove(file)
    lock, yaml = project.root / "dvc.lock", params.editor()
    document = yaml.load(lock) if lock.exists() else {"stages": {}}
    if document["stages"].pop("crosscheck", None):
        from dvc.utils.serialize import dump_yaml

        dump_yaml(lock, document)


def run(arguments: argparse.Namespace) -> None:
    project = Project(Path())
    data = params.read(project.params).data
    if (project.root / "src/elbowroom").exists():
        raise UserError("This folder holds elbowroom's own source. Update it with git.")
    if version.is_newer(project):
        version.require_current(project)
    edited = _edited(project)
    if edited and not version.mismatch(project):
        print(f"The project is already for elbowroom {__version__}. Commit its changes.")
        return
    if edited:
        raise UserError(
            f"{listed(edited)} would be rewritten, with changes that no commit holds. "
            "Commit them or undo them, and run this again."
        )
    if (local := project.root / ".dvc/config.local").exists():
        local.chmod(0o600)  # it may hold a password
    example = data.path in scaffold.EXAMPLE
    params.add_new_keys(project.params, scaffold.render("params.yaml.j2"))
    pins = project.root / REQUIREMENTS
    before = pins.read_text("utf-8") if pins.exists() else ""
    write_text(pins, requirements.text(project.root, before))
    if data.lines and version.of(project) == version.UNSTAMPED:
        print(
            "Lines are now counted differently: a refund is no visit, and an amount that repeats "
            "on an invoice's lines counts once. So a refit may move some customers."
        )
    if not example:
        _forget_the_crosscheck(project)
    # dvc.yaml goes last: its stamp says that the upgrade is complete.
    for name, template in reversed(scaffold.GENERATED.items()):
        text = _rewritten(project, name, scaffold.render(template, example))
        write_text(project.root / name, text)
    print(
        f"The project is now for elbowroom {__version__}. Run `dvc repro`, and commit the changes."
    )
