"""The loaded table as the engine's blocks."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from elbowroom.arrays import Array
from elbowroom.data.dataset import Dataset
from elbowroom.data.parts import Part
from elbowroom.features.encoder import Encoder
from elbowroom.kmeans.block import Block, cut
from elbowroom.kmeans.sample import Favour, Sample, draw, hashed
from elbowroom.kmeans.table import Table
from elbowroom.parallel import threads
from elbowroom.parallel.spread import Spread
from elbowroom.parallel.workspace import Workspace

IN_MEMORY = 2**25  # cells; a larger table is mapped from disk


def _rows(
    encoder: Encoder, order: list[int] | None, spill: Path | None, parts: list[Part]
) -> Array:
    if spill is None:
        return np.concatenate([encoder.fitted(part, order) for part in parts])
    # Written, not filled through the map: on a full disk that would kill the process.
    with tempfile.TemporaryFile(dir=spill) as file:
        for part in parts:
            file.write(encoder.fitted(part, order).ravel().data)
        if not file.tell():
            return np.empty((0, 1))
        file.flush()
        return np.asarray(np.memmap(file, float, "r")).reshape(-1, len(encoder.scaler.columns))


def _blocks(
    encoder: Encoder, order: list[int] | None, spill: Path | None, parts: list[Part]
) -> list[Block]:
    return cut(_rows(encoder, order, spill, parts))


def fits_in_memory(dataset: Dataset, encoder: Encoder) -> bool:
    return dataset.rows * len(encoder.scaler.columns) <= IN_MEMORY


def standardised(
    dataset: Dataset, encoder: Encoder, work: Workspace, order: list[int] | None = None
) -> Table:
    """Give the rows of the fit. They are scaled here, which costs less than DVC's storing them."""
    spill = None if fits_in_memory(dataset, encoder) else work.scratch
    blocks = work.spread(dataset.parts).derive(partial(_blocks, encoder, order, spill))
    if len(dataset.parts) < threads.count() and not (spill or work.cluster):
        rows = np.concatenate([block.rows for shard in blocks.shards for block in shard])
        blocks = Spread.of(cut(rows, workers=threads.count()))  # work for every thread
    return Table.of_blocks(blocks)


def _raw(part: Part) -> Block:
    return Block(part.values())


def _hashed_in_range(columns: list[int], low: Array, high: Array, rows: Array) -> Array:
    """Hash where each value lies in its column's range, without the last bits."""
    places = (rows.T[columns].T - low[columns]) / (high - low)[columns]
    return hashed(np.zeros(len(columns)), places.astype(np.float32).astype(float))


def sample_of(dataset: Dataset, size: int, work: Workspace, favour: Favour | None = None) -> Sample:
    """Draw distinct customers in the file's units.

    Neither those units nor the order of rows and columns has a say, and one customer more or less
    leaves the others' draws as they were.
    """
    table = Table.of_blocks(work.spread(dataset.parts).through(_raw))
    columns = [j for j in dataset.by_name if table.high[j] > table.low[j]]
    return draw(table, size, favour, partial(_hashed_in_range, columns, table.low, table.high))
