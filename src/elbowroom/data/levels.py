"""Turning features that are categories or dates into numbers."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec.structs import replace

from elbowroom.arrays import Array
from elbowroom.data.fields import EMPTY, NO, YES, Field, is_yes_or_no
from elbowroom.data.parts import Part, with_column
from elbowroom.errors import UserError, quoted
from elbowroom.parallel.spread import Spread
from elbowroom.read.names import name_key

MOST_LEVELS = 30
LEAST_SHARE = 0.01  # of the customers, for a level to be one of its own
LEAST_CUSTOMERS = 2  # likewise; a level's name goes in git, so it must not be one customer's


def _key(spelling: str | None, answers: bool) -> str:
    key = name_key(spelling or EMPTY)
    if answers and key in (*YES, "1"):
        return YES[0]
    return NO[0] if answers and key in (*NO, "0") else key


def _spellings(part: Part, column: str) -> Counter[str]:
    counts = pc.value_counts(part.read([column])[column].fill_null(EMPTY))
    return Counter(dict(zip(*(counts.field(i).to_pylist() for i in (0, 1)), strict=True)))


def learn(parts: Spread[Part], j: int, field: Field, source: str) -> Field:
    """Each level goes by its commonest spelling."""
    spellings = parts.total(_spellings, f"t{j}")
    answers = is_yes_or_no([spelling for spelling in spellings if spelling != EMPTY])
    counts, names = Counter[str](), dict[str, str]()
    for spelling in sorted(spellings, key=lambda spelling: (-spellings[spelling], spelling)):
        counts[_key(spelling, answers)] += spellings[spelling]
        names.setdefault(_key(spelling, answers), spelling)
    least = max(LEAST_CUSTOMERS, LEAST_SHARE * counts.total())
    ranked = sorted(counts, key=lambda key: (-counts[key], key))
    common = [
        key for key in ranked if counts[key] >= least or (answers and key != _key(None, False))
    ]
    if not common:
        raise UserError(
            f"{source}: column {quoted(field.name)} has {len(counts):,} values, all of them rare. "
            "Group them, or leave it out of data.features."
        )
    return replace(field, levels=[names[key] for key in common[:MOST_LEVELS]])


def _places(text: pa.ChunkedArray, field: Field) -> Array:
    answers = field.yes is not None
    places = {_key(level, answers): place for place, level in enumerate(field.levels)}
    encoded = text.combine_chunks().fill_null(EMPTY).dictionary_encode()
    found = [
        places.get(_key(each, answers), len(places)) for each in encoded.dictionary.to_pylist()
    ]
    codes: Array = np.array(found, float)[encoded.indices.to_numpy()]
    return codes


def rows_on_each_day(part: Part, columns: list[str]) -> Counter[int]:
    days = np.concatenate([part.column(column) for column in columns])
    values, counts = np.unique(days[~np.isnan(days)].astype(int), return_counts=True)
    return Counter(dict(zip(values.tolist(), counts.tolist(), strict=True)))


def as_numbers(part: Part, fields: list[Field], last_day: int | None) -> Part:
    """A date beyond the last day has strayed, and counts as that day."""
    table = part.read()
    for j, field in enumerate(fields):
        if field.kind == "category":
            table = with_column(table, f"f{j}", _places(table[f"t{j}"], field))
            table = table.drop_columns(f"t{j}")
        elif field.kind == "date" and last_day is not None:
            before = np.maximum(last_day - table[f"f{j}"].to_numpy(), 0.0)
            table = with_column(table, f"f{j}", before)
    return part.rewritten(table)
