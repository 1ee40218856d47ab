"""A JSON list of records, or JSON Lines with a record on each line."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from elbowroom.errors import UserError
from elbowroom.read.names import distinct
from elbowroom.read.sheet import Chunk, Sheet
from elbowroom.read.source import PART_ROWS, check_width

LARGEST = 500 * 10**6  # bytes; the file is parsed in memory
# Numbers stay as they are written, so that no long id is rounded.
DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)
NEXT_VALUE = re.compile(r"\S")

Cells = dict[str, str | None]


def _flat(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str | None]]:
    """Give the cells by name, without lists. A nested record's are called like customer.id."""
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        elif isinstance(value, bool):
            yield f"{prefix}{key}", json.dumps(value)
        elif not isinstance(value, list):
            yield f"{prefix}{key}", value


def _values(text: str) -> Iterator[Any]:
    """Give the JSON values that follow one another in the text."""
    end = 0
    while start := NEXT_VALUE.search(text, end):
        value, end = DECODER.raw_decode(text, start.start())
        yield value


def _records(path: Path) -> Iterator[Any]:
    for value in _values(path.read_text("utf-8-sig")):
        yield from value if isinstance(value, list) else [value]


def _unwrapped(records: list[Any]) -> list[Any]:
    """Take the list out of an answer such as {"orders": […], "count": 2}."""
    if len(records) != 1 or not isinstance(records[0], dict):
        return records
    lists = [value for value in records[0].values() if isinstance(value, list) and value]
    return lists[0] if len(lists) == 1 else records


class JsonRecords(Sheet):
    typed = True
    comma_separated = True  # as there, a point is the decimal mark

    def __init__(self, path: Path) -> None:
        self.name = path.as_posix()
        if path.stat().st_size > LARGEST:
            raise UserError(f"{path} is over {LARGEST // 10**6} MB. Export it as CSV or Parquet.")
        try:
            records = _unwrapped(list(_records(path)))
        except json.JSONDecodeError as error:
            where = f"line {error.lineno}, column {error.colno}"
            raise UserError(f"{path}, {where}: this is not valid JSON. Export it again.") from None
        except (UnicodeError, RecursionError):
            raise UserError(f"{path} is not JSON in UTF-8. Export it again.") from None
        if not records or not all(isinstance(record, dict) for record in records):
            raise UserError(f'{path} must hold records, such as [{{"customer": 1, "amount": 2}}].')
        self.records: list[Cells] = [dict(_flat(record)) for record in records]
        self.headers = self.header_row = list(dict.fromkeys(k for r in self.records for k in r))
        if not self.headers:
            raise UserError(f"{path} holds no list of records. Export one list, or a CSV file.")
        check_width(self.name, len(self.headers))
        self.columns = distinct(self.headers)

    def chunks(self) -> Iterator[Chunk]:
        for start in range(0, len(self.records), PART_ROWS):
            records = self.records[start : start + PART_ROWS]
            cells = {
                str(index): pa.array([record.get(key) for record in records], pa.string())
                for index, key in enumerate(self.headers)
            }
            yield pa.record_batch(cells), np.arange(start + 1, start + 1 + len(records))
