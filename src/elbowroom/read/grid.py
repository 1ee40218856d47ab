"""What CSV files and workbooks share: empty rows, repeated headers, notes under the table."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elbowroom.arrays import Array
from elbowroom.errors import quoted
from elbowroom.read import header
from elbowroom.read.source import LONGEST_CELL, Batch, Piece, Source, first

Chunk = tuple[pa.RecordBatch, Array]  # cells, and each row's number


def _trimmed(column: pa.Array) -> pa.Array:
    return pc.utf8_trim_whitespace(column).fill_null("")


class Grid(Source):
    header_row: list[str]

    @abstractmethod
    def chunks(self) -> Iterator[Chunk]:
        """Every row under the header."""

    def _without(self, chunk: Chunk, like: list[str]) -> Chunk:
        """The chunk without the rows that read `like`."""
        cells, rows = chunk
        same = pa.scalar(True)
        for index, text in enumerate(like):
            same = pc.and_(same, pc.equal(_trimmed(cells.column(str(index))), text.strip()))
            if not same.true_count:
                return chunk
        kept = pc.invert(same)
        return cells.filter(kept), rows[kept.to_numpy(zero_copy_only=False)]

    def _notes(self, chunk: Chunk) -> int:
        """How many last rows are notes: one cell of text, in words or set off by an empty row."""
        cells, rows = chunk
        width, count = len(self.columns), 0
        for back in range(1, min(len(rows), 30) if width > 1 else 0):
            row = [cells.column(str(index))[-back].as_py() or "" for index in range(width)]
            filled = [cell.strip() for cell in row if cell.strip()]
            if len(filled) != 1 or header.is_number(filled[0]):
                break
            if len(filled[0].split()) > 2 or ":" in filled[0] or rows[-back] > rows[-back - 1] + 1:
                count = back
        return count

    def _checked(self, batch: Batch) -> list[Batch]:
        for index, name in enumerate(self.columns):
            lengths = pc.binary_length(batch.column(index))
            if (at := first(pc.greater(lengths, LONGEST_CELL))) is not None:
                problem = f"the cell is over {LONGEST_CELL:,} bytes long"
                start = quoted(batch.column(index)[at].as_py())
                raise batch.error(at, name, f"{problem} ({start}). Shorten it, or close its quote.")
        return [batch]

    def _tidy(self) -> Iterator[Chunk]:
        held: Chunk | None = None
        for chunk in self.chunks():
            chunk = self._without(self._without(chunk, [""] * len(self.columns)), self.header_row)
            if held and len(chunk[1]) < 100:  # so that the last chunk holds all notes
                chunk = pa.concat_batches([held[0], chunk[0]]), np.r_[held[1], chunk[1]]
            elif held:
                yield held
            held = chunk
        if held:
            self.notes_dropped = self._notes(held)
            end = len(held[1]) - self.notes_dropped
            yield held[0].slice(0, end), held[1][:end]

    def pieces(self, wanted: list[int]) -> Iterable[Piece]:
        before = 0
        for cells, rows in self._tidy():
            if len(rows):
                yield partial(self._checked, Batch(self.name, cells, rows, before))
            before += len(rows)
