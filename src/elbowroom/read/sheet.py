"""What CSV files and workbooks share: empty rows and repeated headers."""

import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elbowroom.arrays import Array
from elbowroom.errors import UserError, quoted
from elbowroom.read.source import LONGEST_CELL, Batch, Piece, Source, first

Chunk = tuple[pa.RecordBatch, Array]  # cells, and each row's number
FEW_ROWS = 100  # join the chunk before them, so that notes stay under their table
BYTE_ORDER_MARK = "\ufeff"  # before each header of files that were joined end to end


def _trimmed(column: pa.Array) -> pa.Array:
    return pc.utf8_trim_whitespace(pc.utf8_ltrim(column, BYTE_ORDER_MARK)).fill_null("")


class Sheet(Source):
    header_row: list[str]

    @abstractmethod
    def chunks(self) -> Iterator[Chunk]:
        """Give every row under the header."""

    def in_columns(self) -> Self:
        if len(self.columns) == 1 and re.fullmatch(r"[^,;]+(?:[,;][^,;]+){2,}", self.columns[0]):
            raise UserError(
                f"{self.name} has each whole row in one cell. Use the file as it was exported, "
                "or split it with Excel's Text to Columns."
            )
        return self

    def _without(self, chunk: Chunk, like: list[str]) -> Chunk:
        """Give the chunk without the rows that read `like`."""
        cells, rows = chunk
        same = pa.scalar(True)
        for index, text in enumerate(like):
            same = pc.and_(same, pc.equal(_trimmed(cells.column(str(index))), text.strip()))
            if not same.true_count:
                return chunk
        kept = pc.invert(same)
        return cells.filter(kept), rows[kept.to_numpy(zero_copy_only=False)]

    def checked(self, batch: Batch) -> list[Batch]:
        for index, name in enumerate(self.columns):
            lengths = pc.binary_length(batch.column(index))
            if (at := first(pc.greater(lengths, LONGEST_CELL))) is not None:
                problem = f"the cell is over {LONGEST_CELL:,} bytes long"
                start = quoted(batch.column(index)[at].as_py())
                raise batch.error(at, name, f"{problem} ({start}). Shorten it, or close its quote.")
        return [batch]

    def tidy(self) -> Iterator[Chunk]:
        """Give the chunks without empty rows and repeated headers."""
        held: Chunk | None = None
        for chunk in self.chunks():
            chunk = self._without(self._without(chunk, [""] * len(self.columns)), self.header_row)
            if held and len(chunk[1]) < FEW_ROWS:
                chunk = pa.concat_batches([held[0], chunk[0]]), np.r_[held[1], chunk[1]]
            elif held and len(held[1]):
                yield held
            held = chunk
        if held and len(held[1]):
            yield held

    def pieces(self, wanted: list[int]) -> Iterable[Piece]:
        before = 0
        for cells, rows in self.tidy():
            yield partial(self.checked, Batch(self.name, cells, rows, before))
            before += len(rows)
