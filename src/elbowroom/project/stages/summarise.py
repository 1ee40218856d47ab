"""Each segment's size and means, and each customer's segment."""

from elbowroom.config import Config
from elbowroom.data.export import export
from elbowroom.display import number, percent, table
from elbowroom.errors import counted
from elbowroom.evidence.summary import SMALLEST_IN_GIT, Summary, summarise
from elbowroom.job import tables
from elbowroom.model.model import Model
from elbowroom.model.stored import open_model
from elbowroom.parallel.workspace import Workspace
from elbowroom.project.paths import Project
from elbowroom.project.results import open_dataset
from elbowroom.storage import write_csv, write_json

SHOWN_FEATURES = 8


def _shown(model: Model, summary: Summary) -> str:
    rows = []
    for place in model.order:
        size, means = model.sizes[place], summary.means[place][:SHOWN_FEATURES]
        share = percent(size / sum(model.sizes))
        rows.append([model.numbers[place], model.names[place], size, share, *map(number, means)])
    return table(["segment", "name", "size", "share", *model.encoder.names[:SHOWN_FEATURES]], rows)


def run(config: Config, project: Project, work: Workspace) -> None:
    dataset, model, public = open_dataset(project), open_model(project.model), config.data.is_public
    summary = summarise(dataset, project.labels.absolute(), model.k, public, work)
    export(project.assignments, tables.assignments(dataset, model, project.labels))
    write_json(project.summary, summary)
    write_csv(project.segments, *tables.segments(model, summary.means))
    write_csv(project.metrics / "segments.csv", *tables.segments(model, summary.means_for_git))
    metrics = {
        "rows": dataset.rows,
        "rows_dropped": dataset.books.rows_left_out,
        "rows_set_aside": summary.set_aside,
        "largest": max(model.sizes),
        "smallest": min(model.sizes),
    }
    write_json(project.metrics / "summary.json", metrics)

    print(_shown(model, summary))
    if summary.set_aside:
        aside = counted(summary.set_aside, "customer")
        print(f"Set aside from the fit, but assigned and marked: {aside}.")
    if not public or len(dataset.features) > SHOWN_FEATURES:
        print(f"All exact means are in {project.relative(project.segments)}.")
    if not public and min(model.sizes) < SMALLEST_IN_GIT:
        print(f"metrics/ leaves out the means of segments under {SMALLEST_IN_GIT} customers.")
