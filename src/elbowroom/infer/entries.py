"""The values of short columns that may mark a line as no sale, with the evidence for each."""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from elbowroom.arrays import Array
from elbowroom.config import ANY_VALUE
from elbowroom.data.fields import NO, YES
from elbowroom.infer import names
from elbowroom.infer.column import MOST_GROUPS, NEARLY_ALL, Column
from elbowroom.infer.money import Amount
from elbowroom.infer.names import says
from elbowroom.infer.signals import Scored, Signal, scored

MATERIAL = 0.01  # of the money
BEYOND_CHANCE = 5  # rows that would not repeat a sale if the value meant nothing


class Treatment(Enum):
    SKIP = "skip"
    SUBTRACT = "refunds"


@dataclass(frozen=True)
class Value:
    column: Column
    level: str
    treatments: tuple[Treatment, ...] = (Treatment.SKIP,)  # the likeliest first

    @property
    def rows(self) -> Array:
        return self.column.having([self.level])


def share(holds: Array, rows: Array) -> float:
    return float(holds[rows].mean()) if rows.any() else 0.0


class Entries:
    def __init__(self, customer: Column, order: Column | None, amount: Amount) -> None:
        self.customer, self.order, self.amount = customer, order, amount
        self.money = np.where(customer.codes >= 0, amount.values if amount.factors else 1.0, 0.0)
        signed = self._paired(customer, self.money)
        # A twin has the same customer and amount, with the other sign.
        self._has_twin = np.isin(signed.conjugate(), signed) & (self.money != 0)

    @staticmethod
    def _paired(key: Column, money: Array) -> Array:
        """A number for each row that is equal where both the key and the amount are."""
        pairs: Array = key.codes + 1j * money.round(2)
        return pairs

    def _is_status(self, column: Column) -> bool:
        """Whether it plainly is the order's status, or the type of a ledger's entry."""
        if self.customer.distinct < column.rows / 2 and self.customer.determines(column):
            return False
        if column.is_named("vague status"):  # a State is as often a place, and a Type a product's
            sides = len(column.matching(names.SIDES)) == column.distinct
            return sides or bool(column.matching(names.ANY_STATUS))
        return column.is_named("status") and not column.is_named("other status")

    def _repeats_sales(self, rows: Array) -> bool:
        """Whether each of these has the invoice and the amount of a row with another value."""
        if not self.order:
            return False
        pairs = self._paired(self.order, self.money)
        again = np.where(rows, np.isin(pairs, pairs[~rows]), np.isin(pairs, pairs[rows]))
        _, which, counts = np.unique(pairs, return_inverse=True, return_counts=True)
        alone = (counts[which] == 1).mean() * rows.sum()
        return share(again, rows) > NEARLY_ALL and alone >= BEYOND_CHANCE

    def _word(self, column: Column, level: str, is_status: bool) -> Scored[Value]:
        rows = column.having([level]) & (self.money != 0)
        is_refund = says(level, names.REFUND) or (is_status and says(level, names.ALSO_REFUND))
        settles = says(level, "payment") and bool(column.matching("invoice"))
        is_undone = says(level, names.UNDONE, names.PAID_BACK)
        is_undone = is_undone or (is_status and (settles or says(level, names.ALSO_UNDONE)))
        is_negative, has_twins = (share(x, rows) > 1 / 2 for x in (self.money < 0, self._has_twin))
        is_material = np.abs(self.money[rows]).sum() > MATERIAL * np.abs(self.money).sum()
        is_taken_off = self.amount.refunded and says(level, names.PAID_BACK)
        reasons = [is_negative, has_twins, is_undone or is_refund]
        evidence = {
            Signal.UNDOES_NO_SALE: is_negative and is_material,
            Signal.REPEATS_SALES: not is_status and self._repeats_sales(rows),
            Signal.IN_STATUS: is_status,
            Signal.WORD_FOR_NO_SALE: is_undone or is_refund,
            Signal.WORD_FOR_SALE: is_status and says(level, names.SALE) and not settles,
            Signal.NETS_OFF: reasons.count(True) > 1 or is_taken_off,
        }
        treatments = [Treatment.SKIP]
        if not (is_negative or is_undone or "stat" in column.name.lower()):
            treatments.insert(0 if is_refund else 1, Treatment.SUBTRACT)
        return scored(Value(column, level, tuple(treatments)), evidence)

    def _flag(self, column: Column, level: str) -> Scored[Value]:
        """For a column such as Cancelled, Cancelled at or Paid."""
        is_taken_off = self.amount.refunded and column.is_named("refunded")
        undone = share(self._has_twin | (self.money < 0), column.having([level]))
        evidence = {
            Signal.IN_STATUS: True,
            Signal.WORD_FOR_NO_SALE: not self.customer.determines(column),
            Signal.NETS_OFF: is_taken_off or undone > 1 / 2,
        }
        return scored(Value(column, level), evidence)

    def candidates(self, column: Column) -> list[Scored[Value]]:
        """The column's values, the rarest first."""
        if column.is_named("cancelled") and column.dated:
            return [self._flag(column, ANY_VALUE)]
        if column.is_named("cancelled", "paid") and column.distinct <= 2:
            marks = [*NO, "0"] if column.is_named("paid") else [*YES, "1", "x"]
            return [self._flag(column, level) for level in column.matching("|".join(marks))]
        if not 1 < column.distinct <= MOST_GROUPS or column.dated or column.is_personal:
            return []
        is_status = self._is_status(column)
        is_words = column.numbers is None and column.few and not self.customer.determines(column)
        levels = [column.levels[code] for code in column.counts.argsort(kind="stable")]
        return [self._word(column, level, is_status) for level in levels if is_status or is_words]
