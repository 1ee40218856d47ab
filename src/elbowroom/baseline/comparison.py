"""Counting today's customers by the baseline's segments and today's."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
from msgspec.structs import replace

from elbowroom.arrays import Array
from elbowroom.baseline.changes import Baseline
from elbowroom.baseline.overlap import match
from elbowroom.config import Data, Lines
from elbowroom.data import database
from elbowroom.data.dataset import Dataset, Learned
from elbowroom.data.lines.window import other_length
from elbowroom.data.parts import Part, feature_column, write_part
from elbowroom.errors import UserError
from elbowroom.model import labels
from elbowroom.model.assign import assign
from elbowroom.model.model import Model
from elbowroom.notices import Notice, warning
from elbowroom.parallel.workspace import Workspace
from elbowroom.read.cells import trimmed_sql, without_decimals_sql
from elbowroom.read.names import name_key

LEAST_KEPT = 0.25  # of the baseline's proportions, for its model to make sense of today's file


def same_ids(before: str | None, now: str | None) -> bool:
    return name_key(before or "") == name_key(now or "")


def view_earlier(db: database.Connection) -> None:
    """Make the view `earlier` from the list `listed`, with one row for each `who`.

    A list that an earlier version pinned may hold 1000.0 for 1000, or one customer under several
    spellings. Their values add up, and the spelling with the most gives the segment.
    """
    stored = [row[0] for row in db.rows("DESCRIBE listed")]
    value = "value" if "value" in stored else "NULL::DOUBLE"
    who = database.id_key(without_decimals_sql(trimmed_sql("id")))
    db.rows(
        f"""CREATE VIEW earlier AS SELECT who, max(id) AS id, round(sum(value), 6) AS value,
                arg_max(segment, (coalesce(value, 0), id)) AS segment
            FROM (SELECT id, segment, {value} AS value, {who} AS who FROM listed) GROUP BY who"""
    )


def _list_today(
    part: Part, value: list[str], recent: list[str], labels_folder: Path, folder: Path
) -> Path:
    clusters = labels.load(labels_folder, part)[0].astype(np.int32)
    columns = {"id": part.ids(), "segment": clusters, "value": part.worth(value)}
    columns |= {name: part.column(name) for name in recent}
    write_part(folder / part.path.name, pa.table(columns))
    return folder / part.path.name


def _list_under(part: Part, old: Model, columns: list[int], folder: Path) -> Path:
    clusters = assign(part.values()[:, columns], old.encoder, old.centres, part).labels
    numbers = np.array(old.numbers, np.int32)[clusters]
    write_part(folder / part.path.name, pa.table({"id": part.ids(), "segment": numbers}))
    return folder / part.path.name


def _without_window(lines: Lines | None) -> Lines | None:
    return lines and replace(lines, until=None, days=None)


def _value(lines: Lines | None, learned: Learned) -> object:
    """Give all that defines a customer's value, or None if there is no value."""
    if not (lines or learned.value):
        return None
    money = lines and replace(lines, until=None, days=None, category=None)
    return money, sorted(map(name_key, learned.value)), learned.currency


@dataclass(frozen=True)
class Comparison:
    """Counts of customers by the baseline's segment (rows) and today's (columns)."""

    baseline: Baseline
    dataset: Dataset
    data: Data
    labels: Path
    k: int
    reread: Callable[[], Dataset]  # today's file and period, as the baseline's model reads them
    work: Workspace

    @cached_property
    def today(self) -> list[Path]:
        """Write files of each customer's `id`, `value` and cluster, the last as `segment`."""
        parts = self.work.spread(self.dataset.parts)
        recent = ["spent_before", "spent_after"] if self.dataset.recent_days else []
        return parts.map(_list_today, self.dataset.value, recent, self.labels, self.work.folder())

    @cached_property
    def unlike_values(self) -> list[Notice]:
        """Say why the value at the pin cannot be compared with today's, if it cannot."""
        old, today = self.baseline.model, self.dataset.learned
        if lengths := other_length(today.days, old.learned.days):
            return lengths
        before, now = _value(old.lines, old.learned), _value(self.data.lines, today)
        # Formats 1 and 2, which record no parameters, counted a filled-in median as value.
        blanks = {feature_column(j) for part in self.dataset.parts for j in part.blanks}
        had_medians = not self.baseline.params and blanks.intersection(self.dataset.value)
        if before is None or now is None or (before == now and not had_medians):
            return []
        text = "Value is defined otherwise than at the pin, so the two are not compared."
        return [warning(text, "Pin again to compare later runs by today's definition.")]

    def _own_columns(self) -> list[int] | None:
        """Find the baseline's features in today's table, if they mean the same there."""
        old, dataset = self.baseline.model, self.dataset
        indexes = {name_key(name): j for j, name in enumerate(dataset.features)}
        columns = [indexes[key] for key in map(name_key, old.encoder.names) if key in indexes]
        before = [replace(field, name="", unit=None) for field in old.fields]
        now = [replace(dataset.fields[j], name="", unit=None) for j in columns]
        alike = (
            _without_window(old.lines) == _without_window(self.data.lines)
            and old.learned.categories == dataset.learned.categories
            and old.learned.refunds_are_visits == dataset.learned.refunds_are_visits
            and before == now
        )
        return columns if alike else None

    @cached_property
    def under_old_model(self) -> list[Path] | None:
        """Write files of each `id`, and the `segment` that the baseline's model gives it today."""
        old, work, columns = self.baseline.model, self.work, self._own_columns()
        try:
            # The file may still hold what is no longer a feature.
            parts = self.dataset.parts if columns else self.reread().parts
            columns = columns or list(range(len(old.encoder.features)))
            return work.spread(parts).map(_list_under, old, columns, work.folder())
        except UserError:
            return None

    def _joined(self, before: list[Path]) -> Array | None:
        old = self.baseline.model
        shared = np.zeros((old.k, self.k), int)
        query = f"""SELECT earlier.segment, today.segment, count(*) FROM earlier JOIN today
                    ON who = {database.id_key("today.id")} GROUP BY ALL"""
        with database.connect(self.work.scratch, listed=before, today=self.today) as db:
            view_earlier(db)
            for number, cluster, count in db.rows(query):
                shared[old.numbers.index(number), cluster] = count
        return shared if shared.any() else None

    def by_ids(self) -> Array | None:
        """Compare by where the customers who are in both runs were at the time of the pin."""
        old = self.baseline.model
        shared = self._joined([self.baseline.customers]) if old.id and self.data.id else None
        if shared is None or same_ids(old.id, self.data.id):
            return shared
        # Another column may be the old one renamed, or other numbers that overlap by chance.
        return shared if len(match([shared])) > min(shared.shape) / 2 else None

    def by_model(self) -> Array | None:
        """Compare by where the baseline's model puts today's customers, if it fits them."""
        shared = self._joined(self.under_old_model) if self.under_old_model else None
        if shared is None:
            return None
        sizes = self.baseline.model.sizes
        kept = np.minimum(shared.sum(axis=1) / shared.sum(), np.divide(sizes, sum(sizes)))
        return shared if math.fsum(kept) >= LEAST_KEPT else None
