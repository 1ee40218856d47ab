"""Learning the encoder from the customers."""

from decimal import Decimal
from pathlib import Path

import numpy as np
import pyarrow as pa
from msgspec.structs import replace

from elbowroom.arrays import Array
from elbowroom.config import Standardise
from elbowroom.data import database
from elbowroom.data.dataset import Dataset
from elbowroom.data.parts import Part, write_part
from elbowroom.errors import TooFewRows, UserError
from elbowroom.features.encoder import Encoder
from elbowroom.features.kinds import Constant, Feature, Number
from elbowroom.features.ruler import Ruler, measure
from elbowroom.parallel.spread import Spread
from elbowroom.parallel.workspace import Workspace


def _fractions(part: Part) -> Array:
    return np.array(np.count_nonzero(part.values() % 1, axis=0))


def _amounts(dataset: Dataset, parts: Spread[Part], varying: list[int]) -> list[str]:
    """The features that have shares: days and visits are never added to money."""
    if dataset.money:
        return dataset.money
    fractional = parts.total(_fractions)[varying] > 0
    if fractional.any() and not fractional.all():
        raise UserError("The features are not all amounts. List those that are in data.value.")
    return dataset.features


def _write_extremeness(part: Part, encoder: Encoder, folder: Path) -> Path:
    path = folder / part.path.name
    write_part(path, pa.table({"extremeness": encoder.ruler.extremeness(encoder.kept(part))}))
    return path


def _varying(ruler: Ruler, dataset: Dataset) -> Ruler:
    if not ruler.columns:
        raise UserError(
            f"{dataset.source}: the customers differ in no feature. Choose others in data.features."
        )
    return ruler


def learn(dataset: Dataset, choices: Standardise, work: Workspace) -> Encoder:
    parts = work.spread(dataset.parts)
    raw = _varying(measure(parts, Part.values), dataset)
    shaped = dataset.features
    if choices.transform == "share":
        shaped = _amounts(dataset, parts, raw.columns)
    features: list[Feature] = [Constant(name) for name in dataset.features]
    for j in raw.columns:
        name = dataset.features[j]
        features[j] = Number(name, choices.transform if name in shaped else "none")

    encoder = Encoder(features, replace(raw, columns=list(range(len(raw.columns)))))
    if choices.transform != "none":
        encoder = replace(encoder, ruler=_varying(measure(parts, encoder.kept), dataset))
    if count := int(Decimal(repr(choices.set_aside)) * dataset.rows):
        files = parts.map(_write_extremeness, encoder, work.folder())
        with database.connect(work.scratch, customers=files) as db:
            limit = database.nth_largest(db, "extremeness", count)
        encoder = replace(encoder, everyone=encoder.ruler, limit=limit)
        encoder = replace(encoder, ruler=_varying(measure(parts, encoder.kept), dataset))
    return encoder


def require_rows(dataset: Dataset, encoder: Encoder, k: int) -> None:
    """Refuse a table with fewer than k distinct rows in the fit."""
    seen: set[bytes] = set()
    for part in dataset.parts:
        for row in encoder.fitted(part):
            seen.add(row.tobytes())
            if len(seen) >= k:
                return
    raise TooFewRows(k, len(seen), dataset.source)
