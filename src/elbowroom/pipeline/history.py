"""Every customer at the end of each month or quarter, under a saved model."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from elbowroom.arrays import Array
from elbowroom.config import Data
from elbowroom.data.lines.window import Every, Window, other_length
from elbowroom.data.loading import load_snapshots
from elbowroom.errors import UserError
from elbowroom.model.assign import assign
from elbowroom.model.model import Model
from elbowroom.parallel.workspace import Workspace
from elbowroom.pipeline.scoring import open_like
from elbowroom.read.dates import date_of


@dataclass
class History:
    """The sizes and values fill up as `batches` is read."""

    model: Model
    sizes: dict[Window, Array] = field(default_factory=dict)
    values: dict[Window, Array] = field(default_factory=dict)

    def batches(self, data: Data, every: Every, work: Workspace) -> Iterator[pa.RecordBatch]:
        model = self.model
        if not (model.lines and model.lines.date):
            raise UserError("A history needs invoice lines with dates. Set data.lines.date.")
        source, data = open_like(model, data, work)
        for found in load_snapshots(source, data, model.learned, every, work):
            window = found.window
            clusters = assign(found.features, model.encoder, model.centres).labels
            for totals, weights in (self.sizes, None), (self.values, found.value):
                totals[window] = totals.get(window, 0) + np.bincount(clusters, weights, model.k)
            yield pa.record_batch(
                {
                    "id": found.ids,
                    "date": pa.repeat(date_of(window.last), len(clusters)),
                    "segment": np.array(model.numbers)[clusters],
                    "name": pa.array(model.names).take(clusters),
                    "value": found.value,
                    "comparable": pa.repeat(not self.is_unlike(window), len(clusters)),
                }
            )

    def is_unlike(self, window: Window) -> bool:
        """Whether the period is of another length than the one that the model was fitted to."""
        return bool(other_length(window.days, self.model.learned.days))
