"""Counting today's customers by the baseline's segments and today's."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
from msgspec.structs import replace

from elbowroom.arrays import Array
from elbowroom.config import Data
from elbowroom.data import database
from elbowroom.data.dataset import Dataset
from elbowroom.data.parts import Part, write_part
from elbowroom.errors import UserError
from elbowroom.read import header
from elbowroom.model import labels
from elbowroom.model.assign import assign
from elbowroom.project.baseline import Baseline
from elbowroom.model.model import Model
from elbowroom.history.overlap import cross, match


def _sensible(shared: Array | None, old: Model) -> Array | None:
    """None if the baseline's model is out of its depth, as with amounts in another unit."""
    if shared is None:
        return None
    kept = np.minimum(shared.sum(axis=1) / shared.sum(), np.divide(old.sizes, sum(old.sizes)))
    return shared if math.fsum(kept) >= 0.25 else None


def same_ids(before: str | None, now: str | None) -> bool:
    return header.key(before or "") == header.key(now or "")


def _under(part: Part, old: Model, columns: list[int]) -> Array:
    return assign(part.values()[:, columns], old.scaling, old.centres, part).labels


def _cross_part(part: Part, old: Model, columns: list[int], folder: Path, k: int) -> Array:
    return cross(_under(part, old, columns), labels.load(folder, part)[0], (len(old.centres), k))


def _listed(part: Part, segments: Array, path: Path) -> Path:
    write_part(path, pa.table({"id": part.ids(), "segment": segments.astype(np.int32)}))
    return path


def list_today(part: Part, folder: Path, scratch: Path) -> Path:
    """A file of each customer's `id` and, as `segment`, the place of its centre."""
    return _listed(part, labels.load(folder, part)[0], scratch / f"today-{part.path.name}")


def _list_reread(part: Part, old: Model, scratch: Path) -> Path:
    numbers = np.array(old.numbers)[_under(part, old, list(range(part.width)))]
    return _listed(part, numbers, scratch / f"reread-{part.path.name}")


@dataclass(frozen=True)
class Comparison:
    """Counts of customers by the baseline's segment (rows) and today's (columns)."""

    old: Model
    customers: Dataset
    data: Data
    labels: Path
    k: int
    scratch: Path

    def _joined(self, before: list[Path]) -> Array | None:
        today = self.customers.spread().map(list_today, self.labels, self.scratch)
        shared = np.zeros((len(self.old.numbers), self.k), int)
        with database.connect(self.scratch, earlier=before, today=today) as db:
            query = f"""SELECT earlier.segment, today.segment, count(*)
                       FROM earlier JOIN today
                       ON {database.SAME_ID.format("earlier.id")} = trim(today.id) GROUP BY ALL"""
            for number, place, count in db.rows(query):
                shared[self.old.numbers.index(number), place] = count
        return shared if shared.any() else None

    def by_ids(self, baseline: Baseline) -> Array | None:
        """Where the customers who are in both runs were then."""
        listed = baseline.customers
        shared = self._joined([listed]) if self.old.id and self.data.id else None
        if shared is None or same_ids(self.old.id, self.data.id):
            return shared
        # Another column may be the old one renamed, or other numbers that overlap by chance.
        return shared if len(match(shared)) > min(shared.shape) / 2 else None

    def by_model(self) -> Array | None:
        """Where the baseline's model puts today's customers, if it can make sense of them."""
        return _sensible(self._under_old_model(), self.old)

    def _under_old_model(self) -> Array | None:
        from elbowroom.data.loading import load, open_table

        old, features = self.old, self.old.scaling.features
        places = {header.key(name): j for j, name in enumerate(self.customers.features)}
        columns = [places[key] for key in map(header.key, features) if key in places]
        categories = self.customers.learned.categories
        alike = old.lines == self.data.lines and old.learned.categories == categories
        try:
            if alike and len(columns) == len(features):
                return self.customers.spread().total(_cross_part, old, columns, self.labels, self.k)
            # The file may still hold what is no longer a feature.
            data = replace(
                self.data, features=features, describe=[], value=[], lines=old.lines, missing="drop"
            )
            reread = load(
                open_table(data, self.scratch),
                data,
                self.scratch / "reread",
                self.scratch,
                old.learned,
            )
            return self._joined(reread.spread().map(_list_reread, old, self.scratch))
        except UserError:
            return None
