"""Learn the scaling."""

from dataclasses import asdict

from elbowroom.project import paths
from elbowroom.config import Config
from elbowroom.errors import TooFewRows, counted, quoted
from elbowroom.storage import scratch, write_json
from elbowroom.features.encoder import distinct_rows, learn
from elbowroom.project.stages import inputs


def run(params: Config) -> None:
    customers = inputs.customers()
    with scratch("standardise") as spill:
        scaling = learn(
            customers, params.standardise.transform, params.standardise.set_aside, spill
        )
    # `fit` checks this too, but only after `elbow` has overwritten its metrics.
    if (distinct := distinct_rows(customers, scaling, params.k)) < params.k:
        raise TooFewRows(params.k, distinct, customers.source)
    write_json(paths.SCALING, asdict(scaling))
    print(f"Standardised {counted(len(scaling.used), 'feature')}.")
    for j, name in enumerate(customers.features):
        if j not in scaling.used:
            print(f"{quoted(name)} is constant, so it does not affect the segments.")
