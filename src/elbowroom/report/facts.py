"""The figures of one run, arranged by segment."""

import math
from dataclasses import dataclass

from elbowroom.data import scales
from elbowroom.data.fields import EMPTY, Category
from elbowroom.describe.records import Axis, Direction, Next
from elbowroom.describe.vocabulary import HIGHEST_SCORE
from elbowroom.display import percent
from elbowroom.model.records import Estimate
from elbowroom.pipeline.run import Run
from elbowroom.report.formats import ValueFormat, money

# Okabe and Ito's colours, then Paul Tol's muted ones; both are safe for colour-blind readers.
COLOURS = (
    "0072B2 E69F00 009E73 CC79A7 D55E00 56B4E9 332288 999933 882255 44AA99 AA4499 117733".split()
)


@dataclass(frozen=True)
class Segment:
    cluster: int
    number: int
    name: str
    label: str
    colour: str
    size: int
    share: float
    value: float | None
    value_share: float | None
    value_each: float | None
    stability: float | None
    silhouette: float | None
    next: Next | None
    outcome: Estimate | None

    @property
    def title(self) -> str:
        return self.name or self.label


class Facts:
    def __init__(self, run: Run) -> None:
        self.run, self.figures, self.currency = (
            run,
            run.summary.figures,
            run.dataset.reconciliation.currency,
        )
        self.customers = run.dataset.rows
        self.value = math.fsum(self.figures.value) if self.figures.value else None
        self.units = [
            ValueFormat(
                run.dataset.titled(field),
                self.currency,
                typical.years,
                last_day=run.dataset.learned.last_day,
                is_small=typical.overall <= HIGHEST_SCORE,
                is_flag=typical.is_flag and field.adds_up and not field.unit,
            )
            for field, typical in zip(run.dataset.fields, run.evidence.typical, strict=True)
        ]
        self.segments = [
            self._segment(rank, cluster) for rank, cluster in enumerate(run.model.order)
        ]
        self.by_cluster = {segment.cluster: segment for segment in self.segments}
        self.by_number = {segment.number: segment for segment in self.segments}

    def _segment(self, rank: int, cluster: int) -> Segment:
        model, evidence, outlook = self.run.model, self.run.evidence, self.run.fit.outlook
        value = self.figures.value[cluster] if self.figures.value else None
        has_shares = value is not None and self.value is not None and self.value > 0
        # By number where they fit the palette, so that a colour lasts across refreshes.
        hue = model.numbers[cluster] if max(model.numbers) < len(COLOURS) else rank
        return Segment(
            cluster=cluster,
            number=model.numbers[cluster],
            name=model.names[cluster],
            label=self.run.summary.labels[cluster],
            colour=f"#{COLOURS[hue % len(COLOURS)]}",
            size=model.sizes[cluster],
            share=model.sizes[cluster] / self.customers,
            value=value,
            value_share=(value or 0) / (self.value or 1) if has_shares else None,
            value_each=self.figures.value_per_customer(cluster),
            stability=evidence.quality.stabilities[cluster],
            silhouette=evidence.quality.silhouettes[cluster],
            next=outlook.segments[cluster] if outlook else None,
            outcome=model.outcomes.means[cluster] if model.outcomes else None,
        )

    @property
    def value_titles(self) -> list[str]:
        return [self.run.dataset.titles.get(name, name) for name in self.run.config.data.value]

    @property
    def fills(self) -> list[str]:
        """Say what an empty cell counts as, for each feature that has any."""
        dataset = self.run.dataset
        return [
            f"{self.units[j](dataset.learned.fills[j])} for {self.units[j].name}"
            for j in dataset.filled
        ]

    @property
    def unknown_value(self) -> list[str]:
        """Name each column of the value that has blanks."""
        return [
            f"{unit.name} for {percent(1 - typical.known / self.customers)}"
            for name, unit, typical in zip(
                self.run.dataset.features, self.units, self.run.evidence.typical, strict=True
            )
            if name in self.run.dataset.money and typical.known < self.customers
        ]

    def along(self, axis: Axis | Direction) -> str:
        if isinstance(axis, Axis):
            return self.units[axis.feature].name
        return ", ".join(self.units[j].name for j in axis.features)

    def money(self, amount: float | None) -> str:
        return money(amount, self.currency)

    def levels(self, j: int, field: Category) -> dict[str, list[int]]:
        """Give a feature's customers at each level and in each segment, without the blanks."""
        counts = zip(*self.figures.counts[j], strict=True)
        found = {field.level(i): list(own) for i, own in enumerate(counts) if any(own)}
        found.pop(EMPTY, None)
        return {level: found[level] for level in scales.in_own_order(list(found)) or found}

    @property
    def ranked(self) -> list[Segment]:
        """List the segments by their outcome, or else by their value, the highest first."""
        if self.run.model.outcomes:
            return sorted(self.segments, key=lambda s: -s.outcome.value if s.outcome else math.inf)
        return sorted(self.segments, key=lambda segment: -(segment.value_each or 0))
