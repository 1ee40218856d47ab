"""The fourth decision: which rows count. A word alone never removes or negates money."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import combinations, islice, product

import numpy as np

from elbowroom.arrays import Array
from elbowroom.errors import quoted
from elbowroom.infer.column import Column
from elbowroom.infer.customer import placeholders
from elbowroom.infer.entries import Entries, Treatment, Value, share
from elbowroom.infer.proposal import MOST_CHOICES, Question, named
from elbowroom.infer.signals import CLEAR, Signal
from elbowroom.overrides import LINES, Overrides

PLAIN = [Signal.IN_STATUS, Signal.WORD_FOR_NO_SALE]  # together they decide without a question
MANY_NEGATIVE = 0.1  # of the customers
CROWD = 0.2  # of the rows, from which the busiest id is suspect
MOST_TRIED = 40  # ways to treat the doubtful values


@dataclass(frozen=True)
class Rule:
    treated: dict[Value, Treatment] = field(default_factory=dict)
    house_account: bool = False

    @property
    def overrides(self) -> Overrides:
        keys: dict[str, dict[str, list[str]]] = {f"{LINES}.skip": {}}
        for value, treatment in sorted(self.treated.items(), key=lambda pair: pair[0].level):
            columns = keys.setdefault(f"{LINES}.{treatment.value}", {})
            columns.setdefault(value.column.name, []).append(value.level)
        return Overrides(keys | ({f"{LINES}.house_account": True} if self.house_account else {}))

    def counted(self, entries: Entries) -> Array:
        """What each row adds to its customer's total."""
        money = entries.money.copy()
        for value, treatment in self.treated.items():
            money[value.rows] = 0 if treatment is Treatment.SKIP else -np.abs(money[value.rows])
        return np.where(_crowd(entries.customer) & self.house_account, 0, money)


def _crowd(customer: Column) -> Array:
    return customer.having([customer.crowd] if customer.crowd else [])


def _has_crowd(rule: Rule, entries: Entries) -> bool:
    crowded = share(_crowd(entries.customer), rule.counted(entries) != 0) > CROWD
    return crowded and entries.customer.distinct > MOST_CHOICES


def _failed_check(rule: Rule, entries: Entries) -> str | None:
    """What a bookkeeper would object to in the result."""
    customer = entries.customer
    if _has_crowd(rule, entries):
        return f"One value of {quoted(customer.name)} has far more rows than any other."
    totals = np.bincount(customer.codes + 1, rule.counted(entries)).round(2)
    if (negative := int((totals < 0).sum())) > max(1, MANY_NEGATIVE * customer.distinct):
        return f"{negative:,} of {customer.distinct:,} customers would have a negative total."
    return None


def _treatments(values: list[Value]) -> Iterator[dict[Value, Treatment]]:
    """Ways to treat doubtful values: all of them, none, and then the simplest ways first."""
    yield {value: value.treatments[0] for value in values}
    yield {}
    for count in range(1, len(values) + 1):
        for chosen in combinations(reversed(values), count):
            for way in product(*(value.treatments for value in chosen)):
                yield dict(zip(chosen, way, strict=True))


def _choices(entries: Entries, sure: Rule, doubtful: list[Value]) -> list[Rule]:
    """Rules that give different results. Those that pass the checks come first."""
    rules = [Rule(sure.treated | way) for way in islice(_treatments(doubtful), MOST_TRIED)]
    # A known word may mean something else in a column with unknown ones.
    unsure = {value.column for value in doubtful}
    rules.insert(2, Rule({v: way for v, way in sure.treated.items() if v.column not in unsure}))
    distinct: dict[int, Rule] = {}
    for rule in rules:
        housed = [replace(rule, house_account=True)] if _has_crowd(rule, entries) else []
        for each in (each for each in [rule, *housed] if each.counted(entries).any()):
            distinct.setdefault(hash(each.counted(entries).tobytes()), each)
    first = list(distinct.values())[: 2 * MOST_CHOICES] or [Rule()]
    return sorted(first, key=lambda rule: _failed_check(rule, entries) is not None)


def decide(entries: Entries, columns: list[Column]) -> tuple[Rule, Question | None]:
    customer = entries.customer
    found = [entries.candidates(c) for c in columns if c.name and c is not customer]
    known = [each.candidate for values in found for each in values if each.signals == PLAIN]
    known += [Value(customer, level) for level in placeholders(customer)]
    sure = Rule({value: value.treatments[0] for value in known})
    open_rows, doubtful = sure.counted(entries) != 0, list[Value]()
    for values in sorted(
        found, key=lambda own: not any(Signal.IN_STATUS in v.signals for v in own)
    ):
        own = [v.candidate for v in values if v.score >= CLEAR and v.candidate not in known]
        # Where no value is known, the commonest is taken for the sales.
        own = own[:-1] if len(own) == len(values) > 1 else own
        doubtful += [value for value in own if open_rows[value.rows].any()]
        open_rows &= ~np.any([value.rows for value in own], axis=0)
    doubt = _failed_check(sure, entries)
    if doubtful:
        column = doubtful[0].column
        levels = named([value.level for value in doubtful if value.column is column], 5)
        doubt = f"The rows with {levels} in {quoted(column.name)} may be no sales."
    if not doubt:
        return sure, None
    rules = _choices(entries, sure, doubtful)
    text = "Which rows count?"
    if any(rule.house_account for rule in rules):
        text += " With house_account, the id with the most rows is no customer."
    return rules[0], Question(doubt, text, [rule.overrides for rule in rules])
