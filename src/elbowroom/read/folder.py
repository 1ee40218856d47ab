"""Several exports of one table, in a folder or a zip archive. Their columns match by name."""

import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pyarrow as pa

from elbowroom.errors import UserError, quoted
from elbowroom.read.names import name_key
from elbowroom.read.sheet import Sheet
from elbowroom.read.source import Batch, Piece, Source, explained

MOST_FILES = 10_000
MOST_UNPACKED = 20 * 10**9  # bytes


@dataclass(frozen=True)
class Member:
    path: Path
    shown: str  # which differs from the path for a file that was unpacked

    def opened(self, opener: Callable[[Path], Sheet]) -> Sheet:
        try:
            sheet = opener(self.path)
        except UserError as error:
            raise UserError(str(error).replace(str(self.path), self.shown)) from None
        sheet.name = sheet.name.replace(self.path.as_posix(), self.shown)
        return sheet


def unpacked(archive: Path, is_table: Callable[[Path], bool], folder: Path) -> list[Member]:
    """Unpack the archive's tables under names of our own, so that none can land elsewhere."""
    members = []
    try:
        with zipfile.ZipFile(archive) as packed:
            entries = [each for each in packed.infolist() if is_table(Path(each.filename))]
            if len(entries) > MOST_FILES or sum(e.file_size for e in entries) > MOST_UNPACKED:
                limit = f"{MOST_FILES:,} files or {MOST_UNPACKED // 10**9} GB"
                raise UserError(f"{archive} holds over {limit}. Export the table as Parquet.")
            folder.mkdir(parents=True, exist_ok=True)
            for number, entry in enumerate(sorted(entries, key=lambda entry: entry.filename)):
                path = folder / f"{number}{''.join(Path(entry.filename).suffixes[-2:])}"
                with packed.open(entry) as source, path.open("wb") as copy:
                    shutil.copyfileobj(source, copy)
                members.append(Member(path, f"{archive.as_posix()}/{entry.filename}"))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        damaged = f"{archive} is damaged or has a password. Unpack it, and name the folder."
        raise explained(archive, "a zip archive", damaged) from None
    return members


def _aligned(sheet: Sheet, batch: Batch, own: list[int]) -> list[Batch]:
    """Give the batch with the folder's columns. `own` holds the file's index for each."""
    sheet.checked(batch)
    names = set(batch.cells.schema.names)
    cells = {
        f"{index}{beside}": batch.cells.column(f"{stored}{beside}")
        for index, stored in enumerate(own)
        for beside in ("", "#", "$")
        if f"{stored}{beside}" in names
    }
    return [Batch(batch.file, pa.record_batch(cells), batch.rows, batch.before)]


class Folder(Source):
    """The columns are those that every file has."""

    def __init__(self, path: Path, sheets: list[Sheet], wanted: list[str]) -> None:
        self.name, self.sheets = path.as_posix(), sheets
        self.indices = [{name_key(name): j for j, name in enumerate(s.columns)} for s in sheets]
        first = sheets[0]
        shared = [
            j
            for j, name in enumerate(first.columns)
            if all(name_key(name) in own for own in self.indices)
        ]
        self._refuse_strangers(wanted)
        self.columns = [first.columns[j] for j in shared]
        self.headers = [first.headers[j] for j in shared]
        self.how = ", ".join(dict.fromkeys(sheet.how for sheet in sheets if sheet.how))
        self.comma_separated = all(sheet.comma_separated for sheet in sheets)
        self.typed = all(sheet.typed for sheet in sheets)
        self.may_overlap = len(sheets) > 1

    def _refuse_strangers(self, wanted: list[str]) -> None:
        """Refuse a file that lacks a wanted column of the others.

        While none is wanted yet, refuse one that has other columns in the place of theirs.
        """
        widest = max(self.sheets, key=lambda sheet: len(sheet.columns))
        known = set(map(name_key, widest.columns))
        found = [n for n in wanted if any(name_key(n) in own for own in self.indices)]
        for sheet, own in zip(self.sheets, self.indices, strict=True):
            needed = widest.columns if not wanted and own.keys() - known else found
            if lacking := [name for name in needed if name_key(name) not in own]:
                raise UserError(
                    f"{sheet.name} has no column {quoted(lacking[0])}, which other files in "
                    f"{self.name} have. Rename the column, or move the file elsewhere."
                )

    def pieces(self, wanted: list[int]) -> Iterable[Piece]:
        before = 0
        for sheet, indices in zip(self.sheets, self.indices, strict=True):
            own = [indices[name_key(name)] for name in self.columns]
            for cells, rows in sheet.tidy():
                yield partial(_aligned, sheet, Batch(sheet.name, cells, rows, before), own)
                before += len(rows)
