"""`elbowroom score`: assign customers with the saved model."""

import argparse
from pathlib import Path

from elbowroom import environment
from elbowroom.data.export import export
from elbowroom.errors import counted
from elbowroom.model.stored import open_model
from elbowroom.pipeline import scoring
from elbowroom.project import baseline, params, version
from elbowroom.project.commands.options import check_out, reading_options
from elbowroom.project.paths import Project


def run(arguments: argparse.Namespace) -> None:
    project, file, out = Project(Path()), arguments.file, arguments.out
    data = params.read(project.params).data
    check_out(project, out, file, *map(Path, data.inputs))
    model = baseline.with_names(project, open_model(project.model))
    is_same_file = file.resolve() == Path(data.path).resolve()
    data = scoring.for_file(data, str(file), is_same_file, reading_options(arguments))
    with project.workspace("score") as work:
        scored = scoring.score(model, data, arguments.as_of, arguments.full, work)
        export(out, scored.batches)
    dataset = scored.dataset
    reconciliation = (
        dataset.reconciliation.without_amounts() if environment.is_ci() else dataset.reconciliation
    )
    print(f"Scored {counted(dataset.rows, 'customer')} into {out}.")
    print(
        *filter(None, [reconciliation, *dataset.notices, scored.drift, version.mismatch(project)]),
        sep="\n",
    )
