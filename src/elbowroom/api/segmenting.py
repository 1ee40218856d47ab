"""The whole job in one call."""

import warnings
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from elbowroom.api import tables
from elbowroom.api.result import Result
from elbowroom.config import Config, Data
from elbowroom.data.reconciliation import Reason
from elbowroom.errors import UserError
from elbowroom.features.encoder import guidance
from elbowroom.infer.proposal import OpenQuestion, Proposal
from elbowroom.notices import warning
from elbowroom.overrides import LINES, Overrides
from elbowroom.parallel.workspace import Workspace
from elbowroom.pipeline import start, steps
from elbowroom.pipeline.run import Results
from elbowroom.project import baseline
from elbowroom.project.paths import Project
from elbowroom.project.stages import Saved
from elbowroom.read import input_digest

NULLABLE = ("id", "lines")  # for these, None says that there is none


def _settled(file: start.NewFile, given: Overrides, work: Workspace) -> tuple[Config, Proposal]:
    """Give the parameters, or raise an open question with its choices as keywords."""
    try:
        return file.settled(given, work)
    except OpenQuestion as asked:
        # A second `lines=` would replace the first, so each choice repeats what that holds.
        lines = Overrides({k: v for k, v in given.values.items() if k.startswith(f"{LINES}.")})
        text = asked.written(lambda choice: (lines | choice).as_keywords())
        raise UserError(f"{text}\nAdd one of these to the call.") from None


def _warn(proposal: Proposal, results: Results, given: Overrides) -> None:
    """A quiet run still warns, above all where much of the money is left out."""
    dataset = results.dataset
    notices = [*proposal.notices, *dataset.notices]
    if not results.encoder.foretells:
        notices.append(warning(guidance(results.encoder)[0], "Try other features."))
    if f"{LINES}.skip" not in given:
        notices += dataset.reconciliation.losses(Reason.SKIPPED)
    for notice in notices:
        if notice.kind == "warning":
            warnings.warn(f"{notice.text} {notice.remedy}", stacklevel=3)


def segment(table: Any, *, quiet: bool = False, **given: Any) -> Result:
    """Segment customers, or invoice lines, as `elbowroom init` and `dvc repro` would.

    Parameters
    ----------
    table : pandas, Polars or Arrow table, or a file's path
    quiet : bool
        Print neither the proposal nor the reconciliation. Doubts are then Python warnings.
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
        config, proposal = _settled(file, overrides, work)
        if not quiet:
            print(proposal)
        results = start.start(file.source, config, overrides, work)
        if quiet:
            _warn(proposal, results, overrides)
        else:
            print("", start.described(results, overrides), sep="\n")
        results.digest = input_digest(kept) if isinstance(kept, Path) else None
        for step in steps.fit, steps.summarise, steps.evaluate, steps.gather:
            step.run(results)
        return Result(results, kept, config.data.join)


def load(folder: str | Path = ".") -> Result:
    """Open the results of a project that has run."""
    project = Project(Path(folder))
    results = Saved(project)
    results.model = baseline.with_names(project, results.model)
    steps.gather.run(results)
    results.run.require_current()
    data = results.config.data
    sides = [replace(join, path=str((project.root / join.path).absolute())) for join in data.join]
    return Result(results, (project.root / data.path).absolute(), sides)
