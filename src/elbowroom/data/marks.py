"""What a row's cells say of it: whether it has a listed status, and what its outcome is."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elbowroom.arrays import Array
from elbowroom.config import ANY_VALUE, Data, Lines
from elbowroom.data.fields import NO, YES, level_key
from elbowroom.data.plan import Plan
from elbowroom.errors import quoted
from elbowroom.read.cells import as_levels, mask
from elbowroom.read.names import name_key
from elbowroom.read.number_columns import NumberColumns
from elbowroom.read.source import Batch, first

ANSWERS = {YES[0]: 1.0, NO[0]: 0.0}


@dataclass(frozen=True)
class Marks:
    batch: Batch
    data: Data
    plan: Plan

    def levels(self, name: str) -> pa.Array:
        return as_levels(self.batch.text(self.plan.indices[name]))

    def having(self, values: dict[str, list[str]]) -> pa.Array:
        """Whether each row has one of the values; null where all those cells are empty."""
        count = len(self.batch.rows)
        found, silent = np.zeros(count, bool), np.ones(count, bool)
        for name, wanted in values.items():
            cells = self.levels(name)
            spellings = pc.unique(cells).drop_null().to_pylist()
            keys = set(map(name_key, wanted))
            hits = [text for text in spellings if ANY_VALUE in keys or name_key(text) in keys]
            found |= mask(pc.is_in(cells, pa.array(hits, pa.string())))
            if name != self.data.id:
                silent &= mask(cells.is_null())
        return pa.array(found, mask=silent & ~found)

    def of_lines(self, lines: Lines) -> dict[str, pa.Array]:
        named = {"category": lines.category, "invoice": lines.invoice}
        columns = {role: self.levels(name) for role, name in named.items() if name}
        if lines.skip:
            columns["skip"] = self.having(lines.skip)
        if lines.refunds:
            columns["flagged"] = self.having(lines.refunds).fill_null(False)
        return columns

    def outcome(self, numbers: NumberColumns) -> Array:
        """Give a number for each row: 1 for a yes, 0 for a no, and NaN where it is unknown."""
        if isinstance(self.data.outcome, dict):
            having = self.having(self.data.outcome).cast(pa.float64())
            return np.asarray(having.to_numpy(zero_copy_only=False))
        batch, field = self.batch, self.plan.outcome
        assert field
        cells = self.levels(field.name).dictionary_encode()
        answers = [ANSWERS.get(level_key(text, True)) for text in cells.dictionary.to_pylist()]
        if None not in answers:
            found = pa.array(answers, pa.float64()).take(cells.indices)
            return np.asarray(found.to_numpy(zero_copy_only=False))
        if not field.adds_up:
            at = first(pc.equal(cells.indices, answers.index(None))) or 0
            problem = (
                "is neither a yes, a no nor a number. Empty the cells whose outcome is unknown. "
                "Name the levels that count as yes"
            )
            example = f"data.outcome: {{{field.name}: [LEVEL]}}"
            raise batch.error(at, field.name, f"{quoted(cells[at].as_py())} {problem}: {example}.")
        index = self.plan.indices[field.name]
        parsed = numbers.read(batch, index)
        if parsed.wrong is not None and (wrong := first(parsed.wrong)) is not None:
            raise numbers.complaint(batch, index, wrong)
        return parsed.values

    def outcome_levels(self) -> set[tuple[str, str]]:
        named = self.data.outcome if isinstance(self.data.outcome, dict) else {}
        return {
            (name, level)
            for name, levels in named.items()
            for level in levels
            if self.having({name: [level]}).true_count
        }
