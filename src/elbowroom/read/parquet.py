"""A Parquet file, or a folder of them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from elbowroom.errors import UserError
from elbowroom.read import arrow
from elbowroom.read.names import locate
from elbowroom.read.source import PART_ROWS, Batch, Piece, Source, check_width, explained

HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"
# Tables that keep replaced files beside the current ones, by what their top folder holds.
VERSIONED = {
    "_delta_log": "a Delta table",
    "metadata/[v0-9]*.metadata.json": "an Iceberg table",
    ".hoodie": "a Hudi table",
}

BATCH_CELLS = 2**22
BUFFER = 2**20
IN_MEMORY = ".table.parquet"  # the name under which a notebook's table is laid down


def refuse_versioned(path: Path, files: list[Path]) -> None:
    """The table's top may lie above `path`, if that is one partition, or below it."""
    folders = {folder for file in files for folder in file.resolve().parents}
    for folder in sorted(folders):
        for sign, kind in VERSIONED.items():
            if any(folder.glob(sign)):
                raise UserError(
                    f"{path} holds files of {kind}, among which replaced and deleted rows would "
                    "count too. Export the table's current rows to Parquet or CSV in another "
                    "folder, and name that."
                )


def partitions(file: Path) -> dict[str, str | None]:
    """Give the columns that stand in a file's folder names, such as year=2026."""
    found = {}
    for folder in file.parent.parts:
        name, equals, value = folder.partition("=")
        if name and equals:
            found[unquote(name)] = None if value == HIVE_NULL else unquote(value)
    return found


def _shown(path: Path) -> str:
    return "The table" if path.name == IN_MEMORY else path.as_posix()


@contextmanager
def _opened(path: Path) -> Iterator[pq.ParquetFile]:
    try:
        with pq.ParquetFile(path, buffer_size=BUFFER, pre_buffer=False) as file:
            yield file
    except FileNotFoundError:
        raise UserError(f"{path} is not on this machine. Put it on shared storage.") from None
    except (pa.ArrowException, OSError):
        damaged = f"{path} is damaged or is no Parquet file. Export it again."
        raise explained(path, "a Parquet file", damaged) from None


def _read(
    path: Path,
    shown: str,
    groups: list[int],
    columns: dict[int, arrow.ArrowColumn],
    row: int,
    before: int,
) -> Iterator[Batch]:
    size = min(PART_ROWS, BATCH_CELLS // max(len(columns), 1))
    stored = {column.field.name for column in columns.values() if isinstance(column, arrow.Stored)}
    with _opened(path) as file:
        for batch in file.iter_batches(size, groups, sorted(stored), use_threads=False):
            cells = {str(index): column.cells(batch, row) for index, column in columns.items()}
            rows = np.arange(row + 1, row + 1 + len(batch))
            yield Batch(shown, pa.record_batch(cells), rows, before + row)
            row += len(batch)


class Parquet(Source):
    portable = True
    typed = True

    def __init__(self, path: Path, files: list[Path], asked: list[str]) -> None:
        self.name, self.path, self.files, self.asked = _shown(path), path, files, asked
        if path.is_dir():
            refuse_versioned(path, files)
        self.absolute = {file: file.absolute() for file in self.files}  # workers start elsewhere
        with _opened(self.files[0]) as file:
            layout = self._layout(self.files[0], file)
        self.columns, self.key, self.zones = layout.names, layout.key, layout.zones
        self.headers = [column.name for column in layout.columns]
        check_width(self.name, len(self.columns))

    def _layout(self, shown: Path, file: pq.ParquetFile) -> arrow.ArrowLayout:
        layout = arrow.ArrowLayout(file.schema_arrow, file.metadata.num_rows, self.asked)
        for name, text in partitions(shown.relative_to(self.path)).items():
            layout.add(arrow.Constant(name, text))
        return layout

    def pieces(self, wanted: list[int]) -> Iterable[Piece]:
        before = 0
        for shown, path in self.absolute.items():
            with _opened(path) as file:
                layout, about = self._layout(shown, file), file.metadata
            remedies = {self.columns[i]: "remove it from the folder" for i in wanted}
            indices = locate(_shown(shown), layout.names, remedies)
            columns = {i: layout.columns[indices[self.columns[i]]] for i in wanted}
            groups: list[int] = []
            row = size = 0
            for group in range(about.num_row_groups):
                groups.append(group)
                size += about.row_group(group).num_rows
                if size >= PART_ROWS or group == about.num_row_groups - 1:
                    yield partial(_read, path, _shown(shown), groups, columns, row, before)
                    groups, row, size = [], row + size, 0
            before += row
