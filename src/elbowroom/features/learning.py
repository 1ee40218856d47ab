"""Learning the encoder from the customers."""

import math
from dataclasses import dataclass
from decimal import Decimal
from itertools import chain, groupby
from pathlib import Path

import numpy as np
import pyarrow as pa
from msgspec.structs import replace

from elbowroom.arrays import Array
from elbowroom.config import FeatureOptions, Standardise, Transform
from elbowroom.data import database, scales
from elbowroom.data.dataset import Dataset
from elbowroom.data.fields import EMPTY, RARE, Category
from elbowroom.data.parts import Part, write_part
from elbowroom.errors import UserError
from elbowroom.features import shaping
from elbowroom.features.encoder import Encoder
from elbowroom.features.scaler import Read, Scaler, measure
from elbowroom.features.transforms import Constant, Feature, Numeric, OneHot, Ordinal
from elbowroom.parallel.spread import Spread
from elbowroom.parallel.workspace import Workspace
from elbowroom.read.names import locate, name_key

LEAST_STEPS = 3


def _fractions(part: Part) -> Array:
    return np.array(np.count_nonzero(part.values() % 1, axis=0))


def _amounts(dataset: Dataset, parts: Spread[Part], varying: list[int]) -> list[str]:
    """Give the features that have shares: days and visits are never added to money."""
    if dataset.money:
        return dataset.money
    fractional = parts.total(_fractions)[varying] > 0
    if fractional.any() and not fractional.all():
        raise UserError("The features are not all amounts. List those that are in data.value.")
    return dataset.features


def _write_extremeness(part: Part, encoder: Encoder, folder: Path) -> Path:
    path = folder / part.path.name
    write_part(path, pa.table({"extremeness": encoder.scaler.extremeness(encoder.kept(part))}))
    return path


def _measured(parts: Spread[Part], read: Read, source: str) -> tuple[Scaler, list[float]]:
    scaler, reach = measure(parts, read)
    if not scaler.columns:
        raise UserError(
            f"{source}: the customers differ in no feature. Choose others in data.features."
        )
    return scaler, reach


def _exceptions(dataset: Dataset, choices: Standardise) -> list[FeatureOptions]:
    """Give what standardise.columns says of each feature."""
    names = [*dataset.features, *(field.name for field in dataset.describe)]
    indices = locate("data.features", names, dict.fromkeys(choices.columns, "standardise.columns"))
    given = {indices[name]: column for name, column in choices.columns.items()}
    return [given.get(j, FeatureOptions()) for j in range(len(dataset.features))]


def _scale(field: Category) -> Ordinal | None:
    """Learn an ordered scale.

    A customer who gave no answer, or a rare one, stands in the middle.
    """
    answers = [level for level in field.levels if level != EMPTY]
    if len(answers) < LEAST_STEPS or not (steps := scales.steps(answers)):
        return None
    given = dict(zip(answers, map(float, steps), strict=True))
    return Ordinal(
        field.name, [given.get(level, max(steps) / 2) for level in [*field.levels, RARE]]
    )


@dataclass(frozen=True)
class _Chooser:
    dataset: Dataset
    choices: Standardise
    exceptions: list[FeatureOptions]
    amounts: list[str]
    pinned: Encoder | None

    def _auto(self, name: str, values: Array) -> Numeric:
        before = self.pinned.features if self.pinned else []
        same = (
            each
            for each in before
            if isinstance(each, Numeric) and name_key(each.name) == name_key(name)
        )
        pinned = next((each for each in same if each.caps), None)
        return shaping.shaped(name, shaping.quantiles(values), pinned)

    def _transform(self, j: int) -> Transform:
        return self.exceptions[j].transform or self.choices.transform

    def features(self, varying: list[int]) -> list[Feature]:
        fields = self.dataset.fields
        auto = [j for j in varying if not fields[j].has_levels and self._transform(j) == "auto"]
        found: list[Feature] = [Constant(field.name) for field in fields]
        for j in set(varying) - set(auto):
            found[j] = self._given(j)
        for j, values in zip(
            auto, chain.from_iterable(self.dataset.feature_groups(auto)), strict=True
        ):
            found[j] = self._auto(fields[j].name, values)
        return found

    def _given(self, j: int) -> Feature:
        field = self.dataset.fields[j]
        if isinstance(field, Category):
            scale = None if self.exceptions[j].kind else _scale(field)
            return scale or OneHot(field.name, len(field.levels))
        transform = self._transform(j)
        assert transform != "auto"
        if transform == "share" and field.name not in self.amounts:
            return Numeric(field.name)
        return Numeric(field.name, transform)


def _balanced(encoder: Encoder, reach: list[float], weights: list[float]) -> Encoder:
    """Each feature gets the variance of one number, however many columns it has, times its weight.

    Something rare gets less: else its few customers would take a segment for themselves.
    """
    deviation, owners = list(encoder.scaler.deviation), encoder.owners
    for j, group in groupby(range(len(owners)), owners.__getitem__):
        feature, columns = encoder.features[j], list(group)
        spread = math.hypot(*(deviation[column] for column in columns))
        if isinstance(feature, OneHot) or (isinstance(feature, Numeric) and feature.caps):
            spread = max(spread, math.hypot(*(reach[c] for c in columns[:2])) / shaping.REACH)
        for column in columns:
            deviation[column] = spread / weights[j]
    return replace(encoder, scaler=replace(encoder.scaler, deviation=deviation))


def _limit(parts: Spread[Part], encoder: Encoder, count: int, work: Workspace) -> float:
    files = parts.map(_write_extremeness, encoder, work.folder())
    with database.connect(work.scratch, customers=files) as db:
        return database.nth_largest(db, "extremeness", count)


def learn(
    dataset: Dataset, choices: Standardise, work: Workspace, pinned: Encoder | None = None
) -> Encoder:
    parts, exceptions = work.spread(dataset.parts), _exceptions(dataset, choices)
    raw, _ = _measured(parts, Part.values, dataset.source)
    amounts = _amounts(dataset, parts, raw.columns) if choices.transform == "share" else []
    features = _Chooser(dataset, choices, exceptions, amounts, pinned).features(raw.columns)
    weights = [exception.weight for exception in exceptions]

    def measured(encoder: Encoder) -> Encoder:
        scaler, reach = _measured(parts, encoder.kept, dataset.source)
        return _balanced(replace(encoder, scaler=scaler), reach, weights)

    unshaped = replace(raw, columns=list(range(len(raw.columns))))
    encoder = Encoder(features, unshaped, auto=choices.transform == "auto")
    if choices.columns or any(features[j] != Numeric(features[j].name) for j in raw.columns):
        encoder = measured(encoder)
    if count := int(Decimal(repr(choices.set_aside)) * dataset.rows):
        limit = _limit(parts, encoder, count, work)
        encoder = measured(replace(encoder, everyone=encoder.scaler, limit=limit))
    return encoder
