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
from elbowroom.read.kinds import MOST_LEVELS
from elbowroom.read.names import name_key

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


def merged(spellings: Counter[str]) -> dict[str, str]:
    """For each spelling, the commonest one of its level."""
    answers = is_yes_or_no([spelling for spelling in spellings if spelling != EMPTY])
    ranked = sorted(spellings, key=lambda spelling: (-spellings[spelling], spelling))
    names: dict[str, str] = {}
    return {spelling: names.setdefault(_key(spelling, answers), spelling) for spelling in ranked}


def learn(parts: Spread[Part], j: int, field: Field, source: str) -> tuple[Field, list[str]]:
    """The field with its levels, and those of their spellings that are not ASCII."""
    spellings, counts = parts.total(_spellings, f"t{j}"), Counter[str]()
    names = merged(spellings)
    for spelling, name in names.items():
        counts[name] += spellings[spelling]
    answers = is_yes_or_no([name for name in counts if name != EMPTY])
    least = max(LEAST_CUSTOMERS, LEAST_SHARE * counts.total())
    ranked = sorted(counts, key=lambda name: (-counts[name], _key(name, answers)))
    common = [name for name in ranked if counts[name] >= least or (answers and name != EMPTY)]
    if not common:
        raise UserError(
            f"{source}: column {quoted(field.name)} has {len(counts):,} values, all of them rare. "
            "Group them, or leave it out of data.features."
        )
    levels = common[:MOST_LEVELS]
    accented = [text for text, name in names.items() if name in levels and not text.isascii()]
    return replace(field, levels=levels), accented


def _places(text: pa.ChunkedArray, field: Field) -> Array:
    answers = field.yes is not None
    places = {_key(level, answers): place for place, level in reversed([*enumerate(field.levels)])}
    encoded = text.combine_chunks().fill_null(EMPTY).dictionary_encode()
    found = [
        places.get(_key(each, answers), len(field.levels))
        for each in encoded.dictionary.to_pylist()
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
