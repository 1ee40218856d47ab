"""The whole job in one call."""

import warnings
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from elbowroom.api import tables
from elbowroom.api.result import Result
from elbowroom.config import Config, Data
from elbowroom.errors import UserError, quoted
from elbowroom.evidence.evaluation import evaluate
from elbowroom.evidence.summary import summarise
from elbowroom.features.learning import require_rows
from elbowroom.job import start
from elbowroom.job.advise import with_remedy
from elbowroom.job.fit import fit
from elbowroom.job.tables import assignments
from elbowroom.model import fitting
from elbowroom.parallel.workspace import Workspace
from elbowroom.project import baseline
from elbowroom.project.paths import Project
from elbowroom.project.results import open_run
from elbowroom.read import input_digest
from elbowroom.records import from_user, to_plain
from elbowroom.report.run import Run

SECTIONS = {
    "data": Data.__struct_fields__,
    "standardise": ("transform", "set_aside", "columns"),
    "search": ("method", "init", "max_iter"),
    "elbow": ("k_max",),
}
KEYS = [
    "k",
    "seed",
    "n_init",
    *(key for keys in SECTIONS.values() for key in keys if key != "path"),
]


def _overruled(config: Config, given: dict[str, Any]) -> Config:
    """Each given key goes to its section, and is checked as in params.yaml."""
    plain = to_plain(config)
    for key, value in given.items():
        if key not in KEYS:
            raise UserError(f"{quoted(key)} is not a parameter. Use one of: {', '.join(KEYS)}.")
        section = next((plain[name] for name, keys in SECTIONS.items() if key in keys), plain)
        both = isinstance(value, dict) and isinstance(section.get(key), dict)
        section[key] = section[key] | value if both else value
    return from_user(plain, Config)


def _finish(begun: start.Start, k: int, digest: str | None, labels: Path, work: Workspace) -> Run:
    config, dataset, encoder, curve = (
        replace(begun.config, k=k),
        begun.dataset,
        begun.encoder,
        begun.curve,
    )
    require_rows(dataset, encoder, k)
    advice = with_remedy(begun.advice, dataset, config, None, work)
    best = fitting.solve(dataset, encoder, curve, config.settings, k, work)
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
        A ValueError with the command line's words.
    """
    given = {
        key: tables.plainly(value)
        for key, value in given.items()
        if value is not None or key in ("id", "lines")
    }
    kept = tables.kept(table)
    with tables.as_file(kept) as (path, work):
        asked = _overruled(replace(start.FIRST, data=Data(path)), given)
        asked.data.check_reading()
        source, proposal = start.look(
            asked.data, work, by_row=None in (given.get("id", ""), given.get("lines", ""))
        )
        config = _overruled(replace(asked, data=proposal.data), given)
        if quiet:
            for notice in proposal.notices:
                if notice.kind == "warning":
                    warnings.warn(f"{notice.text} {notice.remedy}", stacklevel=2)
        else:
            print(
                proposal,
                *(f"As given, {key} is {value}." for key, value in given.items()),
                sep="\n",
            )
        begun = start.start(source, config, work, settle_missing="missing" not in given)
        if not quiet:
            print("", begun, sep="\n")
        labels = work.folder()
        k = config.k if "k" in given else begun.config.k
        run = _finish(
            begun, k, input_digest(kept) if isinstance(kept, Path) else None, labels, work
        )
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
