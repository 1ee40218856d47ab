"""Turning features that are categories or dates into numbers."""

from collections import Counter

import numpy as np
import pyarrow.compute as pc
from msgspec.structs import replace

from elbowroom.data.fields import EMPTY, Category, Field, is_yes_or_no, level_key
from elbowroom.data.parts import Part, feature_column, level_column, with_column
from elbowroom.errors import UserError, quoted
from elbowroom.parallel.spread import Spread
from elbowroom.read.kinds import MOST_LEVELS

LEAST_SHARE = 0.01  # of the customers, for a level to be one of its own
LEAST_CUSTOMERS = 2  # likewise; a level's name goes in git, so it must not be one customer's


def _spellings(part: Part, column: str) -> Counter[str]:
    counts = pc.value_counts(part.read([column])[column].fill_null(EMPTY))
    return Counter(dict(zip(*(counts.field(i).to_pylist() for i in (0, 1)), strict=True)))


def merged(spellings: Counter[str]) -> dict[str, str]:
    """Map each spelling to the commonest spelling of its level."""
    answers = is_yes_or_no([spelling for spelling in spellings if spelling != EMPTY])
    ranked = sorted(spellings, key=lambda spelling: (-spellings[spelling], spelling))
    names: dict[str, str] = {}
    return {
        spelling: names.setdefault(level_key(spelling, answers), spelling) for spelling in ranked
    }


def learn_levels(
    parts: Spread[Part], j: int, field: Category, source: str
) -> tuple[Category, list[str]]:
    """Give the field with its levels, and those of their spellings that are not ASCII."""
    spellings, counts = parts.total(_spellings, level_column(j)), Counter[str]()
    names = merged(spellings)
    for spelling, name in names.items():
        counts[name] += spellings[spelling]
    answers = is_yes_or_no([name for name in counts if name != EMPTY])
    least = max(LEAST_CUSTOMERS, LEAST_SHARE * counts.total())
    ranked = sorted(counts, key=lambda name: (-counts[name], level_key(name, answers)))
    common = [name for name in ranked if counts[name] >= least or (answers and name != EMPTY)]
    if not common:
        raise UserError(
            f"{source}: column {quoted(field.name)} has {len(counts):,} values, all of them rare. "
            "Group them, or leave it out of data.features."
        )
    levels = common[:MOST_LEVELS]
    accented = [text for text, name in names.items() if name in levels and not text.isascii()]
    return replace(field, levels=levels), accented


def rows_on_each_day(part: Part, columns: list[str]) -> Counter[int]:
    days = np.concatenate([part.column(column) for column in columns])
    values, counts = np.unique(days[~np.isnan(days)].astype(int), return_counts=True)
    return Counter(dict(zip(values.tolist(), counts.tolist(), strict=True)))


def as_numbers(part: Part, fields: list[Field], last_day: int | None) -> Part:
    """Rewrite a part with every feature as a number, and without the levels' text."""
    table = part.read()
    for j, field in enumerate(fields):
        read = level_column(j) if field.has_levels else feature_column(j)
        table = with_column(table, feature_column(j), field.as_numbers(table[read], last_day))
        table = table.drop_columns(read) if field.has_levels else table
    return part.rewritten(table)
