"""Running a stage of dvc.yaml: open what its steps take, call them, and save what they give."""

from pathlib import Path
from typing import Any, TypeVar

import msgspec

from elbowroom.data.dataset import INDEX, Dataset
from elbowroom.describe.records import Summary
from elbowroom.errors import BadCell, UserError, quoted
from elbowroom.features.encoder import Encoder
from elbowroom.model import stored
from elbowroom.model.model import Model
from elbowroom.model.records import Solutions
from elbowroom.pipeline import steps
from elbowroom.pipeline.run import Evidence, Fit, Results
from elbowroom.project import baseline, outputs, params, version
from elbowroom.project.paths import Project
from elbowroom.quality.advice import Advice
from elbowroom.read import input_digest
from elbowroom.records import from_plain
from elbowroom.storage import atomic, read_json, write_json

T = TypeVar("T")

RECORDS: dict[str, type] = {
    "encoder": Encoder,
    "curve": Solutions,
    "fit": Fit,
    "summary": Summary,
    "advice": Advice,
    "evidence": Evidence,
}
# `dvc exp apply` puts back an experiment's input, and DVC has no copy of an edit that it never saw.
KEEP_EDITS = 'If you edit the file, keep the edit: run `dvc add "{0}"` and commit "{0}.dvc".'


def _opened(path: Path, kind: type[T]) -> T:
    try:
        return from_plain(read_json(path), kind)
    except (FileNotFoundError, ValueError, msgspec.ValidationError):
        raise UserError(f"{path} is missing or out of date. {stored.REPRODUCE}") from None


def _moved(made: Path, path: Path) -> Path:
    with atomic(path) as partial:
        made.rename(partial)
    return path.absolute()


class Saved(Results):
    """The results in a project's files. Each is opened when a step first takes it."""

    def __init__(self, project: Project) -> None:
        self.project, self.config = project, params.read(project.params)
        self.labels = project.labels.absolute()
        version.require_current(project)

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, value := self._open(name))
        return value

    def _open(self, name: str) -> Any:
        project = self.project
        match name:
            case "source":
                from elbowroom.data.loading import open_table

                return open_table(self.config.data, self.work)
            case "digest":
                path = project.root / self.config.data.path
                return input_digest(path) if path.exists() else None
            case "baseline":
                return baseline.current(project)
            case "dataset":
                return _opened(project.dataset / INDEX, Dataset).within(project.dataset.absolute())
            case "model":
                return stored.open_model(project.model)
            case _ if name in RECORDS:
                return _opened(getattr(project, name), RECORDS[name])
        raise AttributeError(name)

    def save(self, name: str) -> None:
        """Put a result in the project's file of the same name, if it has one."""
        value, path = getattr(self, name), getattr(self.project, name, None)
        match value:
            case Dataset():
                value.save()
                self.dataset = value.within(_moved(value.folder, self.project.dataset))
            case Model():
                stored.save(self.project.model, value)
            case Path() if path:
                setattr(self, name, _moved(value, path))
            case _ if path:
                write_json(path, value)


def run_stage(name: str, root: Path) -> None:
    if name not in steps.STAGES:
        raise UserError(f"There is no stage {quoted(name)}. Use one of: {', '.join(steps.STAGES)}.")
    project = Project(root)
    results = Saved(project)
    with project.workspace(name) as results.work:
        for step in steps.STAGES[name]:
            try:
                step.run(results)
            except BadCell as error:
                path = results.config.data.path
                if error.file.startswith(path) and Path(f"{path}.dvc").exists():
                    error.problem += f"\n{KEEP_EDITS.format(path)}"
                raise
            for given in step.gives:
                results.save(given)
        outputs.WRITERS[name](results, project)
