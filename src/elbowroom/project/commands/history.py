"""`elbowroom history`: every customer's segment at the end of each month or quarter."""

import argparse
from pathlib import Path

from elbowroom import environment
from elbowroom.baseline.changes import title
from elbowroom.data.export import export
from elbowroom.display import number, table
from elbowroom.model.stored import open_model
from elbowroom.pipeline.history import History
from elbowroom.project import baseline, params
from elbowroom.project.commands.options import check_out
from elbowroom.project.paths import Project
from elbowroom.read.dates import date_of


def run(arguments: argparse.Namespace) -> None:
    project, out = Project(Path()), arguments.out
    data = params.read(project.params).data
    check_out(project, out, *map(Path, data.inputs))
    model = baseline.with_names(project, open_model(project.model))
    history = History(model)
    with project.workspace("history") as work:
        export(out, history.batches(data, arguments.every, work))

    titles = [title(model.numbers[cluster], model.names[cluster]) for cluster in model.order]
    tables = {"customers": history.sizes}
    if model.lines and model.lines.amount and not environment.is_ci():
        tables["value"] = history.values
    for heading, totals in tables.items():
        rows = [
            [f"{date_of(window.last)}{' *' if history.is_unlike(window) else ''}"]
            + [number(float(total)) for total in figures[model.order]]
            for window, figures in totals.items()
        ]
        print(table([heading, *titles], rows, left=1), end="\n\n")
    if any(map(history.is_unlike, history.sizes)):
        print(
            f"* The period is not of the model's {model.learned.days:,} days, so these figures are "
            "not comparable. A shorter data.lines.days mends that."
        )
    print(f"Wrote {sum(int(sizes.sum()) for sizes in history.sizes.values()):,} rows to {out}.")
