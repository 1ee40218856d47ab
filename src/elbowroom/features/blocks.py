"""The loaded table as the engine's blocks."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np

from elbowroom.arrays import Array
from elbowroom.data.dataset import Dataset
from elbowroom.data.parts import Part
from elbowroom.parallel import workers
from elbowroom.parallel import threads
from elbowroom.kmeans.block import Block, cut
from elbowroom.kmeans.sample import Favour, Sample, draw
from elbowroom.parallel.spread import Spread
from elbowroom.kmeans.table import Table
from elbowroom.storage import scratch
from elbowroom.features.encoder import Scaling

IN_MEMORY = 2**25  # cells; a larger table is mapped from disk


def _rows(scaling: Scaling, spill: Path | None, parts: list[Part]) -> Array:
    if spill is None:
        return np.concatenate([scaling.fitted(part) for part in parts])
    # Written, not filled through the map: on a full disk that would kill the process.
    with tempfile.TemporaryFile(dir=spill) as file:
        for part in parts:
            file.write(scaling.fitted(part).ravel().data)
        if not file.tell():
            return np.empty((0, 1))
        file.flush()
        return np.asarray(np.memmap(file, float, "r")).reshape(-1, len(scaling.used))


def _blocks(scaling: Scaling, spill: Path | None, parts: list[Part]) -> list[Block]:
    return cut(_rows(scaling, spill, parts))


@contextmanager
def standardised(customers: Dataset, scaling: Scaling, job: str) -> Iterator[Table]:
    """The rows of the fit. They are scaled here, which costs less than DVC's storing them."""
    with scratch(job) as folder:
        spill = folder if customers.rows * len(scaling.used) > IN_MEMORY else None
        blocks = customers.spread().derive(partial(_blocks, scaling, spill))
        if len(customers.parts) < threads.count() and not (spill or workers.address()):
            rows = np.concatenate([block.rows for shard in blocks.shards for block in shard])
            blocks = Spread.of(cut(rows, workers=threads.count()))  # work for every thread
        yield Table.of_blocks(blocks)


def _raw(part: Part) -> Block:
    return Block(part.values())


def sample_of(customers: Dataset, size: int, favour: Favour | None = None) -> Sample:
    """Distinct customers in the file's own units, in an order that the file's has no say in."""
    return draw(Table.of_blocks(customers.spread().through(_raw)), size, favour)
