"""Counting today's customers by the baseline's segments and today's."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from elbowroom.arrays import Array
from elbowroom.config import Data
from elbowroom.data import database
from elbowroom.data.dataset import Dataset
from elbowroom.data.parts import Part, write_part
from elbowroom.errors import UserError
from elbowroom.history.baseline import Baseline
from elbowroom.history.overlap import cross, match
from elbowroom.model import labels
from elbowroom.model.assign import assign
from elbowroom.model.model import Model
from elbowroom.parallel.workspace import Workspace
from elbowroom.read.names import name_key

LEAST_KEPT = 0.25  # of the baseline's proportions, for its model to make sense of today's file


def same_ids(before: str | None, now: str | None) -> bool:
    return name_key(before or "") == name_key(now or "")


def _under(part: Part, old: Model, columns: list[int]) -> Array:
    return assign(part.values()[:, columns], old.encoder, old.centres, part).labels


def _cross_part(part: Part, old: Model, columns: list[int], folder: Path, k: int) -> Array:
    return cross(_under(part, old, columns), labels.load(folder, part)[0], (old.k, k))


def _listed(part: Part, segments: Array, folder: Path) -> Path:
    path = folder / part.path.name
    write_part(path, pa.table({"id": part.ids(), "segment": segments.astype(np.int32)}))
    return path


def list_today(part: Part, labelled: Path, folder: Path) -> Path:
    """A file of each customer's `id` and, as `segment`, the place of its centre."""
    return _listed(part, labels.load(labelled, part)[0], folder)


def _list_reread(part: Part, old: Model, folder: Path) -> Path:
    return _listed(part, np.array(old.numbers)[_under(part, old, list(range(part.width)))], folder)


@dataclass(frozen=True)
class Comparison:
    """Counts of customers by the baseline's segment (rows) and today's (columns)."""

    baseline: Baseline
    dataset: Dataset
    data: Data
    labels: Path
    k: int
    reread: Callable[[], Dataset]  # today's file, as the baseline's model reads it
    work: Workspace

    def _joined(self, before: list[Path]) -> Array | None:
        old, work = self.baseline.model, self.work
        today = work.spread(self.dataset.parts).map(list_today, self.labels, work.folder())
        shared = np.zeros((old.k, self.k), int)
        query = f"""SELECT earlier.segment, today.segment, count(*) FROM earlier JOIN today
                    ON {database.SAME_ID.format("earlier.id")} = trim(today.id) GROUP BY ALL"""
        with database.connect(work.scratch, earlier=before, today=today) as db:
            for number, place, count in db.rows(query):
                shared[old.numbers.index(number), place] = count
        return shared if shared.any() else None

    def by_ids(self) -> Array | None:
        """Where the customers who are in both runs were then."""
        old = self.baseline.model
        shared = self._joined([self.baseline.customers]) if old.id and self.data.id else None
        if shared is None or same_ids(old.id, self.data.id):
            return shared
        # Another column may be the old one renamed, or other numbers that overlap by chance.
        return shared if len(match(shared)) > min(shared.shape) / 2 else None

    def by_model(self) -> Array | None:
        """Where the baseline's model puts today's customers, unless it is out of its depth."""
        try:
            shared = self._under_old_model()
        except UserError:
            return None
        if shared is None:
            return None
        sizes = self.baseline.model.sizes
        kept = np.minimum(shared.sum(axis=1) / shared.sum(), np.divide(sizes, sum(sizes)))
        return shared if math.fsum(kept) >= LEAST_KEPT else None

    def _under_old_model(self) -> Array | None:
        old, work = self.baseline.model, self.work
        places = {name_key(name): j for j, name in enumerate(self.dataset.features)}
        columns = [places[key] for key in map(name_key, old.encoder.names) if key in places]
        categories = self.dataset.learned.categories
        alike = old.lines == self.data.lines and old.learned.categories == categories
        levels = [self.dataset.fields[j].levels for j in columns]
        alike &= levels == ([field.levels for field in old.learned.fields] or [[] for _ in columns])
        if alike and len(columns) == len(old.encoder.features):
            parts = work.spread(self.dataset.parts)
            return parts.total(_cross_part, old, columns, self.labels, self.k)
        # The file may still hold what is no longer a feature.
        return self._joined(work.spread(self.reread().parts).map(_list_reread, old, work.folder()))
