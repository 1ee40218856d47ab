"""Writing a row for each customer as CSV, xlsx or Parquet, with text that stays text."""

import io
from collections.abc import Iterable
from datetime import date, datetime
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from elbowroom.errors import UserError
from elbowroom.parallel import threads
from elbowroom.read.source import holds
from elbowroom.storage import FORMULA, NEGATIVE, atomic, csv_text

SHEET_ROWS = 1_048_575
SHEET_CELL = 32_767
SHEET_NUMBER = 10**15  # from here on a spreadsheet rounds whole numbers
TIMELESS = datetime(2000, 1, 1)  # in place of the clock, so that a workbook is the same bytes twice


def _guarded(column: pa.Array) -> pa.Array:
    if not pa.types.is_string(column.type) or not holds(column, *(bytes([c]) for c in b"=+-@\t\r")):
        return column
    risky = pc.match_substring_regex(column, FORMULA)
    if not risky.true_count:
        return column
    risky = pc.and_not(risky, pc.match_substring_regex(column, NEGATIVE))
    return pc.if_else(risky, pc.binary_join_element_wise("'", column, ""), column)


def _as_csv(batch: pa.RecordBatch) -> pa.Buffer:
    columns = [_guarded(column) for column in batch.columns]
    texts = [column for column in columns if pa.types.is_string(column.type)]
    # Arrow quotes all text or none.
    quoting = "needed" if any(holds(text, b",", b'"', b"\n", b"\r") for text in texts) else "none"
    sink = pa.BufferOutputStream()
    options = pa.csv.WriteOptions(include_header=False, quoting_style=quoting, batch_size=8192)
    pa.csv.write_csv(pa.record_batch(columns, batch.schema.names), sink, options)
    return sink.getvalue()


def _csv(path: Path, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
    with path.open("wb") as file:
        file.write(csv_text(schema.names, []).encode())
        file.writelines(threads.stream(_as_csv, batches))


def _parquet(path: Path, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
    with pq.ParquetWriter(path, schema) as writer:
        for batch in batches:
            writer.write_batch(batch)


def _xlsx(path: Path, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
    import xlsxwriter

    held, rows = [], 0  # counted first, since writing a full sheet takes half a minute
    for batch in batches:
        held.append(batch)
        rows += len(batch)
        if rows > SHEET_ROWS:
            raise UserError(f"A sheet holds {SHEET_ROWS:,} rows. Write .csv or .parquet.")
    packed = io.BytesIO()  # on a full disk, the writer's own file handling ends in tracebacks
    with xlsxwriter.Workbook(
        packed, {"constant_memory": True, "default_date_format": "yyyy-mm-dd"}
    ) as book:
        book.set_properties({"created": TIMELESS})
        sheet, at = book.add_worksheet("segments"), 0
        for j, name in enumerate(schema.names):
            sheet.write_string(0, j, name)
        sheet.freeze_panes(1, 0)
        writers = {str: sheet.write_string, bool: sheet.write_boolean, date: sheet.write_datetime}
        for batch in held:
            for row in zip(*batch.to_pydict().values(), strict=True):
                at += 1
                for j, cell in enumerate(row):
                    if type(cell) is int and abs(cell) >= SHEET_NUMBER:
                        cell = str(cell)
                    write = writers.get(type(cell), sheet.write_number)
                    if cell is not None and write(at, j, cell):
                        raise UserError(
                            f"A cell holds {SHEET_CELL:,} characters. Write .csv or .parquet."
                        )
    path.write_bytes(packed.getbuffer())


WRITERS = {".csv": _csv, ".xlsx": _xlsx, ".parquet": _parquet}


def are_whole(ids: pa.Array) -> bool:
    """Whether all are written like whole numbers."""
    return bool(pc.all(pc.match_substring_regex(ids, r"^(0|-?[1-9]\d{0,17})$")).as_py())


def check_ending(path: Path) -> None:
    if path.suffix.lower() not in WRITERS or path.is_dir():
        raise UserError(f"Cannot write {path}. Name a file that ends in .csv, .xlsx or .parquet.")


def export(path: Path, batches: Iterable[pa.RecordBatch]) -> None:
    """There must be at least one batch, which may be empty."""
    check_ending(path)
    rest = iter(batches)
    first = next(rest)
    with atomic(path) as temporary:
        WRITERS[path.suffix.lower()](temporary, first.schema, chain([first], rest))
