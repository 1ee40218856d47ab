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
from elbowroom.config import Column, Standardise, Transform
from elbowroom.data import database, scales
from elbowroom.data.dataset import Dataset
from elbowroom.data.fields import EMPTY, RARE, Field
from elbowroom.data.parts import Part, write_part
from elbowroom.errors import TooFewRows, UserError
from elbowroom.features import shaping
from elbowroom.features.encoder import Encoder
from elbowroom.features.kinds import Category, Constant, Feature, Number, Scale
from elbowroom.features.ruler import Read, Ruler, measure
from elbowroom.parallel.spread import Spread
from elbowroom.parallel.workspace import Workspace
from elbowroom.read.names import locate, name_key

LEAST_STEPS = 3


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


def _measured(parts: Spread[Part], read: Read, source: str) -> tuple[Ruler, list[float]]:
    ruler, reach = measure(parts, read)
    if not ruler.columns:
        raise UserError(
            f"{source}: the customers differ in no feature. Choose others in data.features."
        )
    return ruler, reach


def _exceptions(dataset: Dataset, choices: Standardise) -> list[Column]:
    """For each feature, what standardise.columns says of it."""
    names = [*dataset.features, *(field.name for field in dataset.describe)]
    places = locate("data.features", names, dict.fromkeys(choices.columns, "standardise.columns"))
    given = {places[name]: column for name, column in choices.columns.items()}
    return [given.get(j, Column()) for j in range(len(dataset.features))]


def _scale(field: Field) -> Scale | None:
    """Who gave no answer, or a rare one, stands in the middle."""
    answers = [level for level in field.levels if level != EMPTY]
    if len(answers) < LEAST_STEPS or not (steps := scales.steps(answers)):
        return None
    given = dict(zip(answers, map(float, steps), strict=True))
    return Scale(field.name, [given.get(level, max(steps) / 2) for level in [*field.levels, RARE]])


@dataclass(frozen=True)
class _Chooser:
    dataset: Dataset
    choices: Standardise
    exceptions: list[Column]
    amounts: list[str]
    pinned: Encoder | None

    def _auto(self, name: str, values: Array) -> Number:
        before = self.pinned.features if self.pinned else []
        same = (
            each
            for each in before
            if isinstance(each, Number) and name_key(each.name) == name_key(name)
        )
        pinned = next((each for each in same if each.caps), None)
        return shaping.shaped(name, shaping.quantiles(values), pinned)

    def _transform(self, j: int) -> Transform:
        return self.exceptions[j].transform or self.choices.transform

    def features(self, varying: list[int]) -> list[Feature]:
        fields = self.dataset.fields
        auto = [j for j in varying if fields[j].kind != "category" and self._transform(j) == "auto"]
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
        if field.kind == "category":
            scale = None if self.exceptions[j].kind else _scale(field)
            return scale or Category(field.name, len(field.levels))
        transform = self._transform(j)
        assert transform != "auto"
        if transform == "share" and field.name not in self.amounts:
            return Number(field.name)
        return Number(field.name, transform)


def _balanced(encoder: Encoder, reach: list[float], weights: list[float]) -> Encoder:
    """Each feature gets the variance of one number, however many columns it has, times its weight.

    Something rare gets less: else its few customers would take a segment for themselves.
    """
    deviation, owners = list(encoder.ruler.deviation), encoder.owners
    for j, group in groupby(range(len(owners)), owners.__getitem__):
        feature, columns = encoder.features[j], list(group)
        spread = math.hypot(*(deviation[column] for column in columns))
        if isinstance(feature, Category) or (isinstance(feature, Number) and feature.caps):
            spread = max(spread, math.hypot(*(reach[c] for c in columns[:2])) / shaping.REACH)
        for column in columns:
            deviation[column] = spread / weights[j]
    return replace(encoder, ruler=replace(encoder.ruler, deviation=deviation))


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
        ruler, reach = _measured(parts, encoder.kept, dataset.source)
        return _balanced(replace(encoder, ruler=ruler), reach, weights)

    unshaped = replace(raw, columns=list(range(len(raw.columns))))
    encoder = Encoder(features, unshaped, auto=choices.transform == "auto")
    if choices.columns or any(features[j] != Number(features[j].name) for j in raw.columns):
        encoder = measured(encoder)
    if count := int(Decimal(repr(choices.set_aside)) * dataset.rows):
        limit = _limit(parts, encoder, count, work)
        encoder = measured(replace(encoder, everyone=encoder.ruler, limit=limit))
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
