"""A Parquet file, or a folder of them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from elbowroom.errors import UserError
from elbowroom.read import header
from elbowroom.read.source import PART_ROWS, Batch, Piece, Source, check_width


@contextmanager
def _opened(path: Path) -> Iterator[pq.ParquetFile]:
    try:
        with pq.ParquetFile(path, buffer_size=2**20, pre_buffer=False) as file:
            yield file
    except FileNotFoundError:
        raise UserError(f"{path} is not on this machine. Put it on shared storage.") from None
    except (pa.ArrowException, OSError):
        raise UserError(f"{path} is damaged or is no Parquet file. Export it again.") from None


def _plain(column: pa.Array) -> pa.Array:
    """The column as numbers, dates or plain text."""
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if pa.types.is_duration(column.type):
        return pc.divide(column.cast(pa.duration("s"), safe=False).cast(pa.int64()), 86_400.0)
    if pa.types.is_decimal(column.type) or (
        pa.types.is_primitive(column.type) and column.type != pa.null()
    ):
        return column
    try:
        return column.cast(pa.string())
    except pa.ArrowException:  # such as ids of raw bytes
        cells = [
            cell.hex() if isinstance(cell, bytes) else cell and str(cell)
            for cell in column.to_pylist()
        ]
        return pa.array(cells, pa.string())


def _read(
    path: Path, shown: str, groups: list[int], names: dict[int, str], row: int, before: int
) -> Iterator[Batch]:
    size = min(PART_ROWS, 2**22 // max(len(names), 1))
    with _opened(path) as file:
        for batch in file.iter_batches(size, groups, list(names.values()), use_threads=False):
            cells = pa.record_batch({str(i): _plain(batch[name]) for i, name in names.items()})
            yield Batch(shown, cells, np.arange(row + 1, row + 1 + len(batch)), before + row)
            row += len(batch)


class Parquet(Source):
    portable = True

    def __init__(self, path: Path, files: list[Path]) -> None:
        self.name, self.files = str(path), files
        if not self.files:
            raise UserError(f"{path} holds no .parquet file. Name a file, or a folder of them.")
        self.places = {file: file.absolute() for file in self.files}  # workers start elsewhere
        with _opened(self.files[0]) as file:
            self.columns = header.names(self._stored(file))
        check_width(self.name, len(self.columns))

    @staticmethod
    def _stored(file: pq.ParquetFile) -> list[str]:
        return [field.name for field in file.schema_arrow if not pa.types.is_nested(field.type)]

    def pieces(self, wanted: list[int]) -> Iterable[Piece]:
        before = 0
        for shown, path in self.places.items():
            with _opened(path) as file:
                stored, about = self._stored(file), file.metadata
            asked = {self.columns[i]: "remove it from the folder" for i in wanted}
            places = header.locate(str(shown), header.names(stored), asked)
            names = {i: stored[places[self.columns[i]]] for i in wanted}
            groups: list[int] = []
            row = size = 0
            for group in range(about.num_row_groups):
                groups.append(group)
                size += about.row_group(group).num_rows
                if size >= PART_ROWS or group == about.num_row_groups - 1:
                    yield partial(_read, path, str(shown), groups, names, row, before)
                    groups, row, size = [], row + size, 0
            before += row
