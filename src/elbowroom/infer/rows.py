"""The fourth decision: which rows count. A word alone never removes or negates money."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import combinations, islice, product
from typing import Any

import numpy as np

from elbowroom.arrays import Array
from elbowroom.errors import listed, quoted
from elbowroom.infer.column import Column
from elbowroom.infer.entries import Entries, Treatment, Value, share
from elbowroom.infer.names import NO_SALE, words
from elbowroom.infer.proposal import MOST_CHOICES, Question
from elbowroom.infer.signals import CLEAR, Scored, Signal
from elbowroom.overrides import LINES, Overrides

PLAIN = [Signal.IN_STATUS, Signal.WORD_FOR_NO_SALE]  # together they decide without a question
STATUS = {Signal.IN_STATUS, Signal.IN_OTHER_STATUS}
OUTGOINGS = 0.03  # of the money that comes in
CROWD = 0.08  # of the rows, from which the busiest id is suspect
FEW_ROWS = 30  # in which half of the money may be a single order
MOST_TRIED = 40  # ways to treat the doubtful values


@dataclass(frozen=True)
class Rule:
    treated: dict[Value, Treatment] = field(default_factory=dict)
    house_account: bool = False
    drop_negative: bool = False

    @property
    def overrides(self) -> Overrides:
        keys: dict[str, Any] = {"skip": {}}
        for value, treatment in sorted(self.treated.items(), key=lambda pair: pair[0].level):
            columns = keys.setdefault(treatment.value, {})
            columns.setdefault(value.column.name, []).append(value.level)
        keys |= {flag: True for flag in ("house_account", "drop_negative") if getattr(self, flag)}
        return Overrides({f"{LINES}.{key}": value for key, value in keys.items()})

    def counted(self, entries: Entries) -> Array:
        """Give what each row adds to its customer's total."""
        money = entries.money.clip(0) if self.drop_negative else entries.money.copy()
        for value, treatment in self.treated.items():
            money[value.rows] = 0 if treatment is Treatment.SKIP else -np.abs(money[value.rows])
        return np.where(_crowd(entries.customer) & self.house_account, 0, money)


def _crowd(customer: Column) -> Array:
    return customer.having([customer.crowd] if customer.crowd else [])


def _has_crowd(rule: Rule, entries: Entries) -> bool:
    crowded = share(_crowd(entries.customer), rule.counted(entries) != 0) > CROWD
    return crowded and entries.customer.distinct > MOST_CHOICES


def _has_outgoings(rule: Rule, entries: Entries) -> bool:
    """Whether much money goes to ids that pay less than they get, as suppliers do."""
    totals = np.bincount(entries.customer.codes + 1, rule.counted(entries)).round(2)
    return bool(
        (totals < 0).sum() > 1 and -totals.clip(None, 0).sum() > OUTGOINGS * totals.clip(0).sum()
    )


def _failed_check(rule: Rule, entries: Entries) -> str | None:
    """Say what a bookkeeper would object to in the result."""
    if _has_crowd(rule, entries):
        return f"One value of {quoted(entries.customer.name)} has far more rows than any other."
    if _has_outgoings(rule, entries):
        return "Several customers would have a negative total."
    if (
        len(entries.money) > FEW_ROWS
        and rule.counted(entries).sum() < entries.money.clip(0).sum() / 2
    ):
        return "Over half of the money would be left out or taken off."
    return None


def _is_suspect(value: Value, entries: Entries) -> bool:
    return bool(re.search(NO_SALE, words(value.level)) or entries.money[value.rows].sum() < 0)


def _treatments(values: list[Value], entries: Entries) -> Iterator[dict[Value, Treatment]]:
    """Give ways to treat doubtful values: the suspect ones, all, none, the rarer, and others."""
    likeliest = {value: value.treatments[0] for value in values}
    if suspect := [value for value in values if _is_suspect(value, entries)]:
        yield {value: likeliest[value] for value in suspect}
    yield from (likeliest, {}, {value: likeliest[value] for value in values[:-1]})
    for count in range(1, len(values) + 1):
        for chosen in combinations(reversed(values), count):
            for way in product(*(value.treatments for value in chosen)):
                yield dict(zip(chosen, way, strict=True))


def _choices(entries: Entries, sure: Rule, doubtful: list[Value]) -> list[Rule]:
    """Give rules that give different results. Those that pass the checks come first."""
    rules = [Rule(sure.treated | way) for way in islice(_treatments(doubtful, entries), MOST_TRIED)]
    # A known word may mean something else in a column with unknown ones.
    unsure = {value.column for value in doubtful} or {value.column for value in sure.treated}
    rules.insert(2, Rule({v: way for v, way in sure.treated.items() if v.column not in unsure}))
    if (entries.money < 0).any() and _failed_check(sure, entries):
        rules.insert(2, replace(sure, drop_negative=True))
    distinct: dict[int, Rule] = {}
    for rule in rules:
        housed = [replace(rule, house_account=True)] if _has_crowd(rule, entries) else []
        for each in (each for each in [rule, *housed] if each.counted(entries).sum() > 0):
            distinct.setdefault(hash(each.counted(entries).tobytes()), each)
    first = list(distinct.values())[: 2 * MOST_CHOICES] or [Rule()]
    return sorted(first, key=lambda rule: _failed_check(rule, entries) is not None)


def _doubtful(found: list[list[Scored[Value]]], sure: Rule, entries: Entries) -> list[Value]:
    """A status goes first, and another column adds only what that leaves open."""
    open_rows, doubtful = sure.counted(entries) != 0, list[Value]()
    for values in sorted(found, key=lambda own: not any(STATUS & set(v.signals) for v in own)):
        own = [v.candidate for v in values if v.score >= CLEAR and v.candidate not in sure.treated]
        # Where no value is known, the commonest is taken for the sales.
        own = own[:-1] if len(own) == len(values) > 1 else own
        doubtful += [value for value in own if open_rows[value.rows].any()]
        open_rows &= ~np.any([value.rows for value in own], axis=0)
    return doubtful


def decide(entries: Entries, columns: list[Column]) -> tuple[Rule, Question | None]:
    found = [entries.candidates(c) for c in columns if c.name and c is not entries.customer]
    known = [each.candidate for values in found for each in values if each.signals == PLAIN]
    sure = Rule({value: value.treatments[0] for value in known})
    doubt, doubtful = _failed_check(sure, entries), _doubtful(found, sure, entries)
    if doubtful:
        column = doubtful[0].column
        own = [f"{quoted(v.level)} ({v.rows.sum():,})" for v in doubtful if v.column is column]
        doubt = f"These rows may be no sales: {listed(own[::-1])} in {quoted(column.name)}."
    if not doubt:
        return sure, None
    rules, text = _choices(entries, sure, doubtful), "Which rows count?"
    if any(rule.house_account for rule in rules):
        text += " With house_account, the id with the most rows is no customer."
    return rules[0], Question(doubt, text, [rule.overrides for rule in rules])
