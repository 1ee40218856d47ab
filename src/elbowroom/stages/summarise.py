"""Each segment's size and means, and each customer's segment."""

import numpy as np
import pyarrow as pa

from elbowroom import paths
from elbowroom.data.customers import Part
from elbowroom.data.export import export
from elbowroom.display import number, percent, table
from elbowroom.engine import threads
from elbowroom.errors import counted
from elbowroom.outputs import write_csv, write_json
from elbowroom.params import Params
from elbowroom.segments import labels
from elbowroom.segments.model import Model
from elbowroom.segments.sums import add_up
from elbowroom.stages import inputs

SMALLEST_IN_GIT = 5  # the means of fewer customers come too near their rows
SHOWN_FEATURES = 8


def _assignments(part: Part, model: Model) -> pa.RecordBatch:
    places, aside = labels.load(paths.LABELS, part)
    columns = {"id": part.ids(), "segment": np.array(model.numbers)[places]}
    if model.baseline:
        columns["name"] = pa.array(model.names).take(places)
    if model.scaling.everyone:
        columns["set_aside"] = aside
    return pa.record_batch(columns)


def run(params: Params) -> None:
    customers, model = inputs.customers(), Model.open(paths.MODEL)
    sums = add_up(customers, len(model.centres))
    export(
        paths.ASSIGNMENTS, threads.stream(lambda part: _assignments(part, model), customers.parts)
    )

    stored, shown, sizes = [], [], sums.sizes
    for place in model.order:
        size, means = sizes[place], sums.means(place)
        segment, share = [model.numbers[place], model.names[place], size], size / customers.rows
        hidden = size < SMALLEST_IN_GIT and not params.public
        stored.append([*segment, round(share, 6), *([None] * len(means) if hidden else means)])
        shown.append([*segment, percent(share), *map(number, means[:SHOWN_FEATURES])])
    header = ["segment", "name", "size", "share"]
    write_csv(
        paths.METRICS / "segments.csv",
        header + [f"mean_{name}" for name in customers.features],
        stored,
    )
    aside = sum(sums.aside)
    summary = {
        "rows": customers.rows,
        "rows_dropped": sum(customers.dropped.values()),
        "rows_set_aside": aside,
    }
    write_json(
        paths.METRICS / "summary.json", summary | {"largest": max(sizes), "smallest": min(sizes)}
    )

    print(table(header + customers.features[:SHOWN_FEATURES], shown))
    if len(customers.features) > SHOWN_FEATURES:
        print("The other features' means are in metrics/segments.csv.")
    if aside:
        print(f"Set aside from the fit, but assigned and marked: {counted(aside, 'customer')}.")
    if min(sizes) < SMALLEST_IN_GIT and not params.public:
        print(f"metrics/ leaves out the means of segments under {SMALLEST_IN_GIT} customers.")
