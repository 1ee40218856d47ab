"""The values of short columns that may mark a line as no sale, with the evidence for each."""

from dataclasses import dataclass
from enum import Enum
from functools import cached_property

import numpy as np

from elbowroom.arrays import Array
from elbowroom.config import ANY_VALUE
from elbowroom.data.fields import NO, YES
from elbowroom.infer import names
from elbowroom.infer.column import MOST_GROUPS, NEARLY_ALL, Column
from elbowroom.infer.customer import placeholders
from elbowroom.infer.money import Amount
from elbowroom.infer.names import says
from elbowroom.infer.signals import Scored, Signal, scored

MATERIAL = 0.01  # of the money
PAYMENTS = 0.25  # of the money, from which negative twins are likelier payments than refunds
MOST, OFTEN = 0.9, 0.3  # of a value's rows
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
    def __init__(
        self, customer: Column, order: Column | None, amount: Amount, has_balance: bool
    ) -> None:
        self.has_balance = has_balance
        self.customer, self.order, self.amount = customer, order, amount
        known = (customer.codes >= 0) & ~customer.having(placeholders(customer))
        self.money = np.where(known, amount.values if amount.factors else 1.0, 0.0)

    @cached_property
    def _has_twin(self) -> Array:
        """Say which rows have another with the same customer and amount, and the other sign."""
        sizes, found = np.abs(self.money).round(2), np.zeros(len(self.money), bool)
        # Pairs sort slowly, so only the rows with the size of a negative amount are paired.
        rows = np.isin(sizes, sizes[self.money < 0])
        signed = self._paired(self.customer, self.money)[rows]
        found[rows] = np.isin(signed.conjugate(), signed)
        return found

    @staticmethod
    def _paired(key: Column, money: Array) -> Array:
        """Give a number for each row that is equal where both the key and the amount are."""
        pairs: Array = key.codes + 1j * money.round(2)
        return pairs

    def _is_status(self, column: Column) -> bool:
        """Whether it is a status, or the type of a ledger's entry."""
        is_vague = column.is_named("vague status")
        if len(column.matching(names.SIDES)) == column.distinct and (is_vague or self.has_balance):
            return True
        if is_vague:  # a State is as often a place, and a Type a product's
            return bool(column.matching(names.ANY_STATUS))
        is_named = column.is_named("status") and not column.is_named("other status")
        return is_named or bool(column.matching(names.A_SALE))

    @cached_property
    def _sales(self) -> list[Array]:
        """Number each distinct pair of an amount with its invoice, and with its customer."""
        keys = filter(None, [self.order, self.customer])
        return [np.unique(self._paired(key, self.money), return_inverse=True)[1] for key in keys]

    def _repeats_sales(self, rows: Array) -> bool:
        """Whether these repeat rows with another value, far more often than such rows repeat."""
        for sale in self._sales:
            others = np.bincount(sale, ~rows)[sale]
            usual, again = share(others > 1, ~rows), share(others > 0, rows)
            always = again > NEARLY_ALL and usual < NEARLY_ALL * 2 / 3
            is_often = (again - usual) * rows.sum() >= BEYOND_CHANCE and again > OFTEN + 4 * usual
            if rows.mean() < 1 / 2 and (is_often or (always and rows.sum() >= 2 * BEYOND_CHANCE)):
                return True
        return False

    def _word(self, column: Column, level: str, is_status: bool) -> Scored[Value]:
        rows = column.having([level]) & (self.money != 0)
        is_own = self.customer.distinct < column.rows / 2 and self.customer.determines(column)
        is_status = is_status and (says(level, names.SIDES) or not is_own)
        is_refund = says(level, names.REFUND) or (is_status and says(level, names.ALSO_REFUND))
        settles = is_status and says(level, "payment") and bool(column.matching("invoice"))
        is_undone = settles or says(level, names.UNDONE, names.PAID_BACK)
        is_undone = is_undone or (is_status and says(level, names.ALSO_UNDONE))
        is_negative, has_twins = (
            share(self.money < 0, rows) > MOST,
            share(self._has_twin, rows) > 1 / 2,
        )
        weight = np.abs(self.money[rows]).sum() / (np.abs(self.money).sum() or 1)
        # Any two of these show refunds that the amounts already hold. So many would be payments.
        reasons = [
            is_negative,
            has_twins and weight < PAYMENTS,
            (is_undone or is_refund) and not settles,
        ]
        is_taken_off = self.amount.refunded and says(level, names.PAID_BACK)
        evidence = {
            Signal.UNDOES_NO_SALE: is_negative and weight > MATERIAL,
            Signal.REPEATS_SALES: not is_status and self._repeats_sales(rows),
            Signal.IN_STATUS: is_status and column.is_named("plain status"),
            Signal.IN_OTHER_STATUS: is_status and not column.is_named("plain status"),
            Signal.WORD_FOR_NO_SALE: (is_undone or is_refund) and not is_own,
            Signal.WORD_FOR_SALE: is_status and says(level, names.SALE) and not settles,
            Signal.NETS_OFF: reasons.count(True) > 1 or is_taken_off,
        }
        treatments = [Treatment.SKIP]
        if not (is_negative or is_undone or "stat" in column.name.lower()):
            treatments.insert(0 if is_refund else 1, Treatment.SUBTRACT)
        return scored(Value(column, level, tuple(treatments)), evidence)

    def _flag(self, column: Column, level: str) -> Scored[Value]:
        """Give the candidates in a column such as Cancelled, Cancelled at, Paid or Refund."""
        is_taken_off = self.amount.refunded and column.is_named("refunded")
        undone = share(self._has_twin | (self.money < 0), column.having([level]))
        # A Refund may be the refund itself, or the order that got one.
        is_refund = column.is_named("refund flag")
        evidence = {
            Signal.IN_STATUS: True,
            Signal.WORD_FOR_NO_SALE: column.is_named("cancelled", "paid")
            and not self.customer.determines(column),
            Signal.NETS_OFF: is_taken_off or undone > 1 / 2,
        }
        treatments = (Treatment.SUBTRACT, Treatment.SKIP) if is_refund else (Treatment.SKIP,)
        return scored(Value(column, level, treatments), evidence)

    def candidates(self, column: Column) -> list[Scored[Value]]:
        """Give the column's values, the rarest first."""
        if column.is_named("cancelled", "paid", "refund flag", "undoing"):
            marks = [*NO, "0"] if column.is_named("paid") else [*YES, "1", "x"]
            if column.distinct <= 2 and (
                found := column.matching("|".join(map(names.words, marks)))
            ):
                return [self._flag(column, level) for level in found]
            is_seldom = 0 < column.filled < column.rows / 2 and column.numbers is None
            if is_seldom and not column.is_named("paid"):
                return [self._flag(column, ANY_VALUE)]
        if not 1 < column.distinct <= MOST_GROUPS or column.dated or column.is_personal:
            return []
        is_status = self._is_status(column)
        is_words = column.numbers is None and column.few
        levels = [column.levels[code] for code in column.counts.argsort(kind="stable")]
        return [self._word(column, level, is_status) for level in levels if is_status or is_words]
