"""The figures of one run, arranged by segment for the page and its pictures."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from elbowroom.arrays import Array
from elbowroom.data.dataset import Dataset
from elbowroom.data.lines.sums import RFM
from elbowroom.model.model import Model
from elbowroom.history.changes import title

# Okabe and Ito's colours, then Paul Tol's muted ones; both are safe for colour-blind readers.
COLOURS = (
    "0072B2 E69F00 009E73 CC79A7 D55E00 56B4E9 332288 999933 882255 44AA99 AA4499 117733 DDCC77"
).split()
MARKERS = "os^Dv"
NOT_MONEY = re.compile(
    r"(?i)(\b|_)(age|year|years|days?|num|no|n|qty|count|rate|trx)(\b|_)|income|score|rating|recency|freq|tenure"
    r"|limit|balance|price|ratio|percent|%|total|birth|quantity|visits|orders|miles|points|average|avg|^num"
)


@dataclass(frozen=True)
class Segment:
    place: int
    number: int
    name: str
    colour: str
    marker: str
    size: int
    share: float
    spending: float | None  # its share of it
    means: list[float | None]
    medians: list[float | None]
    stability: float | None
    verdict: str
    silhouette: float | None

    @property
    def title(self) -> str:
        return title(self.number, self.name)


def _colour(index: int) -> str:
    """Past the palette, the same hues return lighter, then darker."""
    turn, hue = divmod(index, len(COLOURS))
    rgb = np.array(list(bytes.fromhex(COLOURS[hue])))
    mixed = [rgb, rgb + (255 - rgb) * 0.45, rgb * 0.55][turn % 3]
    return "#" + bytes(mixed.astype(int).tolist()).hex()


def _money(customers: Dataset, model: Model, evidence: dict[str, Any], means: Array) -> list[int]:
    """The features that add up to spending, if adding them means something."""
    names = customers.features
    if model.lines:
        keys = [name.lower() for name in names]
        return (
            [keys.index("monetary")]
            if "monetary" in keys
            else [j for j, key in enumerate(keys) if key not in RFM]
        )
    used = model.scaling.varying
    skewed = (means > np.array(evidence["overall_medians"]))[used].all()
    alike = 0 < means[used].max() < 100 * means[used].min()
    odd = evidence["negative"] or any(NOT_MONEY.search(names[j]) for j in used)
    return used if model.scaling.transform == "share" or (skewed and alike and not odd) else []


class Facts:
    def __init__(self, customers: Dataset, model: Model, evidence: dict[str, Any]) -> None:
        self.customers, self.model, self.evidence = customers, model, evidence
        self.features = customers.features
        sizes = np.array(model.sizes)
        totals = np.nan_to_num(np.array(evidence["means"], float)) * sizes[:, None]
        self.means: Array = totals.cumsum(axis=0)[-1] / customers.rows
        self.money = _money(customers, model, evidence, self.means)
        spent = sum(totals.T[self.money], np.zeros(len(sizes)))
        # By number where they fit the palette, so that a colour lasts across refreshes.
        lasting = max(model.numbers) < len(COLOURS)
        self.segments = [
            Segment(
                place=place,
                number=model.numbers[place],
                name=model.names[place],
                colour=_colour(model.numbers[place] if lasting else rank),
                marker=MARKERS[rank % len(MARKERS)],
                size=int(sizes[place]),
                share=sizes[place] / customers.rows,
                spending=spent[place] / sum(spent) if sum(spent) > 0 else None,
                means=evidence["means"][place],
                medians=evidence["medians"][place],
                stability=evidence["stabilities"][place],
                verdict=evidence["verdicts"][place],
                silhouette=evidence["silhouettes"][place],
            )
            for rank, place in enumerate(model.order)
        ]
        self.by_place = {segment.place: segment for segment in self.segments}

    def telling(self, most: int) -> list[int]:
        """The used features that part the segments most, as places in a centre, in file order."""
        spread = sum(np.square(self.model.centres) * np.array(self.model.sizes)[:, None])
        return sorted(np.argsort(-spread, kind="stable")[:most].tolist())

    def name(self, j: int) -> str:
        """The feature at this place in a centre."""
        return self.features[self.model.scaling.used[j]]
