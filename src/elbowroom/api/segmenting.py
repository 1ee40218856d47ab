"""The whole job in one call."""

import warnings
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from elbowroom.api import tables
from elbowroom.api.result import Result
from elbowroom.config import Data
from elbowroom.data.books import Reason
from elbowroom.errors import UserError
from elbowroom.evidence.evaluation import evaluate
from elbowroom.evidence.summary import summarise
from elbowroom.infer.proposal import OpenQuestion
from elbowroom.job import start
from elbowroom.job.advise import with_remedy
from elbowroom.job.fit import fit
from elbowroom.job.tables import assignments
from elbowroom.model import fitting
from elbowroom.overrides import Overrides
from elbowroom.parallel.workspace import Workspace
from elbowroom.project import baseline
from elbowroom.project.paths import Project
from elbowroom.project.results import open_run
from elbowroom.read import input_digest
from elbowroom.report.run import Run

NULLABLE = ("id", "lines")  # for these, None says that there is none


def _finish(begun: start.Start, digest: str | None, labels: Path, work: Workspace) -> Run:
    config, dataset, encoder, curve = begun.config, begun.dataset, begun.encoder, begun.curve
    advice = with_remedy(begun.advice, dataset, config, None, work)
    best = fitting.solve(dataset, encoder, curve, config.settings, config.k, work)
    model, fitted = fit(dataset, encoder, curve, best, config.data, None, labels, work)
    summary = summarise(dataset, model, labels, public=True, work=work)
    evidence = evaluate(config, dataset, model, advice, best, labels, work)
    return Run(config, digest, dataset, curve, advice, model, fitted, summary, evidence)


def segment(table: Any, *, quiet: bool = False, **given: Any) -> Result:
    """Segment customers, or invoice lines, as `elbowroom init` and `dvc repro` would.

    Parameters
    ----------
    table : pandas, Polars or Arrow table, or a file's path
    quiet : bool
        Print neither the proposal nor the books. Doubts are then Python warnings.
    **given
        Keys of params.yaml without their section, such as `k`, `id`, `features`, `describe`,
        `value`, `lines` or `transform`. They overrule the proposal.

    Raises
    ------
    UserError
        A ValueError with the command line's words. Where the table leaves a decision open, it
        holds the question and its choices.
    """
    stated = {key: value for key, value in given.items() if value is not None or key in NULLABLE}
    overrides = Overrides.from_keywords({key: tables.plainly(each) for key, each in stated.items()})
    kept = tables.kept(table)
    with tables.as_file(kept) as (path, work):
        file = start.open_file(Data(path), overrides, work)
        try:
            config, proposal = file.settled(overrides, work)
        except OpenQuestion as asked:
            # A second `lines=` would replace the first, so each choice repeats what that holds.
            lines = Overrides.from_keywords(
                {"lines": stated["lines"]} if stated.get("lines") else {}
            )
            text = asked.written(lambda choice: (lines | choice).as_keywords())
            raise UserError(f"{text}\nAdd one of these to the call.") from None
        if not quiet:
            print(proposal)
        begun = start.start(file.source, config, overrides, work)
        if quiet:
            notices = [*proposal.notices, *begun.dataset.notices]
            if "data.lines.skip" not in overrides:
                notices += begun.dataset.books.losses(Reason.SKIPPED)
            for notice in (notice for notice in notices if notice.kind == "warning"):
                warnings.warn(f"{notice.text} {notice.remedy}", stacklevel=2)
        else:
            print("", begun, sep="\n")
        labels = work.folder()
        run = _finish(begun, input_digest(kept) if isinstance(kept, Path) else None, labels, work)
        placed = tables.frame(assignments(run.dataset, run.model, labels), run.dataset)
    return Result(run, placed, kept, config.data.join)


def load(folder: str | Path = ".") -> Result:
    """Open the results of a project that has run."""
    project = Project(Path(folder))
    run = open_run(project)
    run = replace(run, model=baseline.with_names(project, run.model))
    data = run.config.data
    sides = [replace(join, path=str((project.root / join.path).absolute())) for join in data.join]
    placed = tables.frame(assignments(run.dataset, run.model, project.labels), run.dataset)
    return Result(run, placed, (project.root / run.config.data.path).absolute(), sides)
