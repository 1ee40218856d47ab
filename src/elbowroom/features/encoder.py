"""The one place that knows how the user's features become the columns of the fit."""

import math

import numpy as np

from elbowroom.arrays import Array
from elbowroom.data.dataset import Dataset
from elbowroom.data.fields import Field
from elbowroom.data.parts import Part
from elbowroom.errors import TooFewRows, UserError, counted, listed, quoted
from elbowroom.features.guide import Guide
from elbowroom.features.scaler import Scaler
from elbowroom.features.transforms import Feature, Numeric, OneHot, Ordinal, row_sums
from elbowroom.read.names import name_key
from elbowroom.records import Record

ROUNDER = 1.5 * 2.0**32  # adding and subtracting it rounds to about a millionth

TRANSFORMS = {
    "none": "as they are",
    "log": "on a log scale",
    "log1p": "on a log scale",
    "share": "as shares of their sum",
}
NAMED = 5  # of the features that count most for the outcome


class Encoder(Record, frozen=True):
    features: list[Feature]
    scaler: Scaler  # for the shaped columns
    everyone: Scaler | None = None  # the scaler before anyone was set aside
    limit: float | None = None  # the extremeness above which a customer is set aside
    auto: bool = False
    guide: Guide | None = None  # whose score is the last column
    giveaways: list[int] = []  # the features that are left out for giving the outcome away
    foretells: bool = True  # false if there is an outcome, and nothing foretells it

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]

    @property
    def shaped_owners(self) -> list[int]:
        """Give the feature behind each shaped column, whether or not the fit takes it."""
        nothing = np.empty(0)
        return [j for j, each in enumerate(self.features) for _ in each.columns(nothing, nothing)]

    @property
    def owners(self) -> list[int]:
        """Give the feature behind each column of the fit, except the guide's score."""
        shaped = self.shaped_owners
        return [shaped[column] for column in self.scaler.columns if column < len(shaped)]

    @property
    def by_name(self) -> list[int]:
        """Give the columns of the fit, in an order that data.features has no say in."""
        names = [name_key(self.features[j].name) for j in self.owners]
        order = sorted(range(len(names)), key=names.__getitem__)
        return [*order, len(names)] if self.guide else order

    @property
    def used(self) -> list[int]:
        """Give the features that have a say in the segments."""
        return sorted(set(self.owners))

    @property
    def shared(self) -> list[int]:
        """Give the features that become shares of their sum."""
        numbers = ((j, each) for j, each in enumerate(self.features) if isinstance(each, Numeric))
        return [j for j, number in numbers if number.transform == "share"]

    def telling(self, centres: list[list[float]], sizes: list[int]) -> list[int]:
        """Give the features in the order of how much they part these segments."""
        spread = dict[int, float]()
        for j, column in zip(self.owners, zip(*centres, strict=True), strict=False):
            squares = (size * x * x for size, x in zip(sizes, column, strict=True))
            spread[j] = spread.get(j, 0.0) + math.fsum(squares)
        return sorted(spread, key=lambda j: -round(spread[j], 3))

    def _refusal(self, part: Part | None, row: int, j: int, problem: str) -> UserError:
        name = self.features[j].name
        return part.error(row, name, problem) if part else UserError(f"{name}: {problem}")

    def _check(self, values: Array, total: Array | None, part: Part | None) -> None:
        for j, feature in enumerate(self.features):
            strict = isinstance(feature, Numeric) and not feature.takes_negatives
            if strict and len(rows := np.flatnonzero(values[:, j] < 0)):
                problem = f"'{values[rows[0], j]:g}' is negative, which this transform cannot take."
                remedy = "Correct it, or choose another standardise.transform."
                raise self._refusal(part, rows[0], j, f"{problem} {remedy}")
        if total is not None and not total.all():
            problem = "all amounts are 0, so this customer has no shares."
            remedy = "Remove it, or choose another standardise.transform."
            raise self._refusal(part, int(total.argmin()), self.shared[0], f"{problem} {remedy}")

    def shape(self, values: Array, part: Part | None = None) -> Array:
        """Give the columns before they are standardised. `part` is for messages."""
        if not self.guide and all(feature == Numeric(feature.name) for feature in self.features):
            return values
        total = row_sums(values[:, self.shared]) if self.shared else None
        self._check(values, total, part)
        pairs = zip(self.features, values.T, strict=True)
        columns = [column for each, own in pairs for column in each.columns(own, total)]
        return np.array([*columns, self.guide.column(values)] if self.guide else columns).T

    def aside(self, shaped: Array) -> Array:
        if self.everyone is None or self.limit is None:
            return np.zeros(len(shaped), bool)
        return self.everyone.extremeness(shaped) > self.limit

    def apply(self, values: Array, part: Part | None = None) -> tuple[Array, Array]:
        """Give the standardised rows, and which of them are set aside."""
        shaped = self.shape(values, part)
        return self.scaler.apply(shaped), self.aside(shaped)

    def kept(self, part: Part) -> Array:
        """Give the shaped rows that take part in the fit."""
        shaped = self.shape(part.values(), part)
        return shaped.T.compress(~self.aside(shaped), axis=1).T if self.everyone else shaped

    def fitted(self, part: Part, order: list[int] | None = None) -> Array:
        return self.for_fit(self.kept(part), order)

    def for_fit(self, shaped: Array, order: list[int] | None = None) -> Array:
        rows = self.scaler.apply(shaped)
        rows = np.add(rows.T[order].T if order else rows, 0.0, order="C")
        if self.auto:  # without the last bits, which alone differ between cents and euros
            rows += ROUNDER
            rows -= ROUNDER
        return rows

    def require_rows(self, dataset: Dataset, k: int) -> None:
        """Refuse a table with fewer than k distinct rows in the fit."""
        seen: set[bytes] = set()
        for part in dataset.parts:
            for row in self.fitted(part):
                seen.add(row.tobytes())
                if len(seen) >= k:
                    return
        raise TooFewRows(k, len(seen), dataset.source)


def _treatment(feature: Feature, field: Field) -> str:
    if isinstance(feature, OneHot):
        return "as categories"
    if isinstance(feature, Ordinal):
        return "as steps on a scale"
    if not isinstance(feature, Numeric):
        return "constant, and so without effect"
    words = field.treatment(TRANSFORMS[feature.transform])
    return f"{words}, with extremes capped" if feature.caps else words


def guidance(encoder: Encoder, titles: dict[str, str] | None = None) -> list[str]:
    """Say what the outcome has done to the encoder."""
    said, names = [], [quoted((titles or {}).get(name, name)) for name in encoder.names]
    if not encoder.foretells:
        said.append("Nothing foretells the outcome beyond chance, so the segments are plain ones.")
    if encoder.giveaways:
        left_out = listed([names[j] for j in encoder.giveaways])
        said.append(f"Left out for giving the outcome away: {left_out}.")
    if encoder.guide:
        strongest = [f"{names[j]} ({share:.0%})" for j, share in encoder.guide.shares.items()]
        said.append(
            f"The outcome guides the segments. What counts most: {listed(strongest[:NAMED])}."
        )
    return said


def treatments(encoder: Encoder, fields: list[Field]) -> list[str]:
    """Say in a few lines what the encoder does to each feature."""
    groups: dict[str, list[str]] = {}
    for feature, field in zip(encoder.features, fields, strict=True):
        groups.setdefault(_treatment(feature, field), []).append(quoted(feature.name))
    used = {*encoder.used, *(encoder.guide.effects if encoder.guide else [])}
    said = [f"Standardised {counted(len(used), 'feature')}."]
    said += [f"  {how.capitalize()}: {listed(names, 20)}." for how, names in groups.items()]
    return said
