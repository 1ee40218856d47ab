"""The figures of one run, arranged by segment for the page and its pictures."""

from dataclasses import dataclass

import numpy as np

from elbowroom.arrays import Array
from elbowroom.evidence.evidence import verdict
from elbowroom.history.changes import title
from elbowroom.report.run import Run

# Okabe and Ito's colours, then Paul Tol's muted ones; both are safe for colour-blind readers.
COLOURS = (
    "0072B2 E69F00 009E73 CC79A7 D55E00 56B4E9 332288 999933 882255 44AA99 AA4499 117733 DDCC77"
).split()
MARKERS = "os^Dv"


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


class Facts:
    def __init__(self, run: Run) -> None:
        customers, model, evidence, quality = (
            run.dataset,
            run.model,
            run.evidence,
            run.evidence.quality,
        )
        self.run = run
        self.customers, self.model, self.evidence = customers, model, evidence
        self.features = customers.features
        sizes = np.array(model.sizes)
        totals = np.nan_to_num(np.array(run.summary.figures.means, float)) * sizes[:, None]
        self.means: Array = totals.cumsum(axis=0)[-1] / customers.rows
        self.money = [self.features.index(name) for name in customers.money]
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
                means=run.summary.figures.means[place],
                medians=[found.by_segment[place] for found in evidence.medians],
                stability=quality.stabilities[place],
                verdict=verdict(quality.stabilities[place]),
                silhouette=quality.silhouettes[place],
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
        return self.features[self.model.encoder.owners[j]]
