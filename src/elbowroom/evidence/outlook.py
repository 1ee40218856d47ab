"""What each segment did next: placed as of an earlier day, and followed to the last."""

import math
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from msgspec.structs import replace

from elbowroom.arrays import Array
from elbowroom.config import Config
from elbowroom.data.dataset import Dataset
from elbowroom.data.parts import Part, write_part
from elbowroom.errors import UserError
from elbowroom.evidence.evidence import Estimate, Next, Outlook
from elbowroom.features.learning import learn
from elbowroom.history.overlap import cross, match
from elbowroom.kmeans import exact
from elbowroom.kmeans.block import nearest
from elbowroom.model import fitting
from elbowroom.model.assign import assign
from elbowroom.model.curve import Curve
from elbowroom.model.model import Model
from elbowroom.parallel.workspace import Workspace
from elbowroom.read.dates import date_of

Z = 1.96  # for intervals of 95%
FEWEST = 10  # customers behind a figure
ALIKE = 1 / 3  # the least overlap of an earlier segment with one of today's


def _earlier(dataset: Dataset, work: Workspace) -> Dataset:
    """Those who were customers by the earlier day, with their features as of then."""
    parts, folder = [], work.folder()
    for part in dataset.parts:
        table = part.read().filter(part.column("known"))
        columns = {name: table[name] for name in ("id", "came_back", "spent_next")}
        columns |= {f"f{j}": table[f"e{j}"] for j in range(part.width)}
        if len(table):
            parts.append(Part(folder / part.path.name, "", len(table), part.width))
            write_part(parts[-1].path, pa.table(columns))
    return replace(dataset, parts=parts)


def _rate(successes: int, n: int) -> Estimate:
    """With Wilson's interval."""
    middle = (successes + Z * Z / 2) / (n + Z * Z)
    reach = Z * math.sqrt(successes * (n - successes) / n + Z * Z / 4) / (n + Z * Z)
    return Estimate(successes / n, max(middle - reach, 0.0), min(middle + reach, 1.0))


def _mean(values: Array) -> Estimate:
    n = len(values)
    mean = float(exact.total(values) / n)
    reach = Z * math.sqrt(exact.total(np.square(values - mean)) / (n - 1) / n)
    return Estimate(mean, mean - reach, mean + reach)


@dataclass(frozen=True)
class Followed:
    """The earlier customers, in segments that were fitted to the earlier lines alone."""

    earlier: Dataset
    places: Array
    matched: dict[int, int]  # for a place among today's centres, the earlier segment that it is

    def column(self, name: str) -> Array:
        return np.concatenate([part.column(name) for part in self.earlier.parts])


def follow(dataset: Dataset, model: Model, config: Config, work: Workspace) -> Followed:
    earlier = _earlier(dataset, work)
    encoder = learn(earlier, config.standardise, work)
    best = fitting.solve(earlier, encoder, Curve([], None), config.settings, model.k, work)
    # Today's centres only say which of those segments is called what.
    owners = model.encoder.owners
    today = [
        [dict(zip(owners, c, strict=True)).get(j, 0.0) for j in encoder.owners]
        for c in model.centres
    ]
    places, shared = [], np.zeros((model.k, model.k))
    for part in earlier.parts:
        assigned = assign(part.values(), encoder, best.centres, part)
        shared += cross(
            assigned.labels, nearest(assigned.rows, np.array(today))[0], (model.k, model.k)
        )
        places.append(assigned.labels)
    return Followed(earlier, np.concatenate(places), match([shared], ALIKE))


def outlook(dataset: Dataset, model: Model, config: Config, work: Workspace) -> Outlook | None:
    last = dataset.learned.last_day
    if (
        not (dataset.horizon and last)
        or sum(p.column("known").sum() for p in dataset.parts) < FEWEST
    ):
        return None
    try:
        followed = follow(dataset, model, config, work)
    except UserError:  # too few customers by then, or values that the transform refuses
        return None
    came_back, spent = followed.column("came_back"), followed.column("spent_next")

    def of(rows: Array) -> Next | None:
        count = int(rows.sum())
        if count < FEWEST:
            return None
        mean = _mean(spent[rows]) if dataset.value else None
        return Next(count, _rate(int(came_back[rows].sum()), count), mean)

    segments = [of(followed.places == followed.matched.get(place, -1)) for place in range(model.k)]
    return Outlook(
        date_of(last - dataset.horizon), dataset.horizon, segments, of(np.ones(len(spent), bool))
    )
