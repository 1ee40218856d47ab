"""`elbowroom score`: assign customers with the saved model."""

import argparse
from pathlib import Path

import numpy as np
import pyarrow as pa
from msgspec.structs import replace

from elbowroom.project import params
from elbowroom.project import paths
from elbowroom.project.repository import check_out, with_options
from elbowroom.data.export import export
from elbowroom.data.loading import load, open_table
from elbowroom.data.parts import Part
from elbowroom.display import progress
from elbowroom.parallel import threads
from elbowroom.errors import UserError, counted
from elbowroom.storage import scratch
from elbowroom.model import drift
from elbowroom.model.assign import BORDERLINE, assign
from elbowroom.project.baseline import names_for
from elbowroom.features.blocks import sample_of
from elbowroom.model.model import Model


def _scored(part: Part, model: Model, names: list[str]) -> pa.RecordBatch:
    assigned, numbers = (
        assign(part.values(), model.scaling, model.centres, part),
        np.array(model.numbers),
    )
    alone = len(numbers) == 1
    return pa.record_batch(
        {
            "id": part.ids(),
            "segment": numbers[assigned.labels],
            "name": pa.array(names).take(assigned.labels),
            "distance": assigned.distance.round(6),
            "runner_up": pa.nulls(part.rows, pa.int64()) if alone else numbers[assigned.runners_up],
            "borderline": assigned.closeness >= BORDERLINE,
        }
    )


def run(arguments: argparse.Namespace) -> None:
    file, out, trained = arguments.file, arguments.out, params.read().data
    check_out(out, file, Path(trained.path))
    model = Model.open(paths.MODEL)
    names, features = names_for(model), model.scaling.features
    if arguments.as_of and not (model.lines and model.lines.date):
        raise UserError(
            "--as-of dates the recency of invoice lines, which this model does not use. "
            "Leave it out."
        )
    if file.resolve() != Path(trained.path).resolve():
        trained = replace(trained, encoding=None, sheet=None)  # these describe one file
    data = replace(
        trained,
        path=str(file),
        id=model.id,
        features=features,
        describe=[],
        value=[],
        missing=model.missing,
        lines=model.lines,
    )

    data = with_options(data, arguments)
    with scratch("score") as spill:
        customers = load(
            open_table(data, spill),
            data,
            spill / "customers",
            spill,
            model.learned,
            arguments.as_of,
        )
        batches = threads.stream(lambda part: _scored(part, model, names), customers.parts)
        export(out, progress(batches, "scoring", len(customers.parts)))
        sample = sample_of(customers, drift.SAMPLE)
    print(
        f"Scored {counted(customers.rows, 'customer')} into {out}.",
        customers.books,
        *customers.notices,
        sep="\n",
    )
    distance = assign(sample.rows, model.scaling, model.centres).distance
    if findings := drift.findings(model.profile, features, sample, distance, customers.rows):
        print(
            "Drift: these customers no longer look like the training data.", *findings, sep="\n  "
        )
        print("Check the file's units and period. If the change is real, refit on current data.")
