"""Opening what the stages have written."""

from pathlib import Path
from typing import TypeVar

import msgspec

from elbowroom.data.dataset import INDEX, Dataset
from elbowroom.errors import UserError
from elbowroom.evidence.advice import Advice
from elbowroom.evidence.evidence import Evidence
from elbowroom.evidence.figures import Summary
from elbowroom.model.curve import Curve
from elbowroom.model.stored import REPRODUCE, open_model
from elbowroom.project import params, version
from elbowroom.project.paths import Project
from elbowroom.read import input_digest
from elbowroom.records import from_plain
from elbowroom.report.run import Fit, Run
from elbowroom.storage import read_json

T = TypeVar("T")


def open_record(path: Path, kind: type[T]) -> T:
    try:
        return from_plain(read_json(path), kind)
    except (FileNotFoundError, ValueError, msgspec.ValidationError):
        raise UserError(f"{path} is missing or out of date. {REPRODUCE}") from None


def open_dataset(project: Project) -> Dataset:
    return open_record(project.dataset / INDEX, Dataset).within(project.dataset.absolute())


def open_run(project: Project) -> Run:
    config = params.read(project.params)
    version.require_current(project)
    source = project.root / config.data.path
    run = Run(
        config=config,
        digest=input_digest(source) if source.exists() else None,
        dataset=open_dataset(project),
        curve=open_record(project.curve, Curve),
        advice=open_record(project.advice, Advice),
        model=open_model(project.model),
        fit=open_record(project.fit, Fit),
        summary=open_record(project.summary, Summary),
        evidence=open_record(project.evidence, Evidence),
    )
    if run.evidence.quality.sse != round(run.fit.best.sse, 6) or config.k != run.model.k:
        raise UserError(f"The results in {project.root} are out of date. Run `dvc repro` there.")
    return run
