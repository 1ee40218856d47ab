"""Each segment's size and means, and each customer's segment."""

from elbowroom import environment
from elbowroom.config import Config
from elbowroom.data.export import export
from elbowroom.display import number, table
from elbowroom.errors import counted
from elbowroom.evidence.summary import summarise
from elbowroom.job import tables
from elbowroom.job.tables import SMALLEST_IN_GIT
from elbowroom.model.stored import open_model
from elbowroom.parallel.workspace import Workspace
from elbowroom.project.paths import Project
from elbowroom.project.results import open_dataset
from elbowroom.storage import write_csv, write_json

SHOWN_FEATURES = 6


def _shown(header: list[str], rows: list[list[tables.Cell]]) -> str:
    def cell(value: tables.Cell) -> str:
        return value if isinstance(value, str) else number(value)

    names = [name.removeprefix("mean_") for name in header[4:-1][:SHOWN_FEATURES]]
    lines = [
        [segment, name or label, cell(size), f"{share:.1%}", *map(cell, means[:SHOWN_FEATURES])]
        for segment, name, size, share, *means, label in rows
    ]
    return table(["segment", "", "size", "share", *names], lines, left=2)


def run(config: Config, project: Project, work: Workspace) -> None:
    dataset, model, public = open_dataset(project), open_model(project.model), config.data.is_public
    summary = summarise(dataset, model, project.labels.absolute(), public, work)
    exact = tables.segments(model, dataset.fields, summary)
    export(project.assignments, tables.assignments(dataset, model, project.labels))
    write_json(project.summary, summary)
    write_csv(project.segments, *exact)
    for_git = tables.segments(model, dataset.fields, summary, for_git=True)
    write_csv(project.metrics / "segments.csv", *for_git)
    metrics = {
        "rows": dataset.rows,
        "rows_dropped": dataset.books.rows_left_out,
        "rows_set_aside": summary.figures.set_aside,
        "largest": max(model.sizes),
        "smallest": min(model.sizes),
    }
    write_json(project.metrics / "summary.json", metrics)

    # A CI log is read by all who can read git, and a segment of one is a customer's row.
    print(_shown(*(for_git if environment.is_ci() else exact)))
    if summary.figures.set_aside:
        aside = counted(summary.figures.set_aside, "customer")
        print(f"Set aside from the fit, but assigned and marked: {aside}.")
    if not public or len(dataset.features) > SHOWN_FEATURES:
        print(f"All exact means are in {project.relative(project.segments)}.")
    if not public and min(model.sizes) < SMALLEST_IN_GIT:
        print(f"metrics/ leaves out the means of segments under {SMALLEST_IN_GIT} customers.")
