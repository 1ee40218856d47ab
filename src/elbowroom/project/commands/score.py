"""`elbowroom score`: assign customers with the saved model."""

import argparse
from datetime import date
from pathlib import Path

from msgspec.structs import replace

from elbowroom import environment
from elbowroom.config import Config
from elbowroom.data.export import export
from elbowroom.errors import counted
from elbowroom.job import crm, score
from elbowroom.model.stored import open_model
from elbowroom.project import baseline, params, version
from elbowroom.project.commands.options import check_out, reading_options
from elbowroom.project.paths import Project


def run(arguments: argparse.Namespace) -> None:
    project, file, out = Project(Path()), arguments.file, arguments.out
    data = params.read(project.params).data
    check_out(project, out, file, *map(Path, data.inputs))
    model = baseline.with_names(project, open_model(project.model))
    if file.resolve() != Path(data.path).resolve():
        data = replace(data, encoding=None, sheet=None)  # these describe one file
    data = reading_options(arguments).applied(Config(data=replace(data, path=str(file)))).data
    data.check_reading()
    with project.workspace("score") as work:
        dataset = score.read_like(model, data, work, arguments.as_of, valued=arguments.full)
        scores = score.scores(model, dataset, work)
        export(out, crm.full(scores, model, dataset, date.today()) if arguments.full else scores)
        drift = score.drift_of(model, dataset, work)
    print(f"Scored {counted(dataset.rows, 'customer')} into {out}.")
    books = dataset.books.without_amounts() if environment.is_ci() else dataset.books
    for said in filter(None, [books, *dataset.notices, drift, version.mismatch(project)]):
        print(said)
