"""Which values of a column mark lines that do not count, or refunds."""

import re

import numpy as np

from elbowroom.arrays import Array
from elbowroom.config import ANY_VALUE
from elbowroom.proposal.column import Column
from elbowroom.proposal.naming import words

# What a value means cannot be told from the cells around it.
_UNDONE = (
    r"\b(cancel|void|fail|declin|denied|reject|expired|draft|abandon|delet|abort|trash|fraud|"
    r"blocked|unsuccess|storn|abgebroch|abgelehnt|fehlgeschl|(ge)?ann?ul|echou|echec|refus|fallid|"
    r"fallit|falh|rechaz|recusad|mislukt|avbr|makul|iptal|zrus|отмен|ошибк)|"
    r"キャンセル|取消|失敗|失败|취소"
)
_PAID_BACK = r"^(fully )?(refunded|returned|reversed|erstattet|reembolsad[oa]|rembourse)$"
_REFUND = (
    r"^((payment|sales?) )?(refund|return|chargeback|credit (note|memo)|gutschrift|retoure|"
    r"erstattung|avoir|reembolso|devolucion|devolucao|nota de credito|возврат|返品|返金)"
    r"( receipt)?$"
)
_YES = ("1", "true", "yes", "y", "t", "x", "ja")
_NOBODY = r"^(0+|-1|9{4,}|guest|gast|anonym\w*|unknown|(walk.?in|cash)( sale| customer)?)$"
CROWDED = 3  # times any other id's lines, for a placeholder to be a crowd


def _charged(column: Column, pattern: str, amounts: Array) -> list[str]:
    """The values that fit, unless their lines are negative and so undo others by themselves."""
    found = []
    for code, level in enumerate(column.levels):
        if re.search(pattern, words(level)) and not re.match(r"(not?|partial\w*) ", words(level)):
            own = amounts[column.codes == code]
            if not (own < 0).sum() > (own > 0).sum():
                found.append(level)
    return sorted(found)


def _states(columns: list[Column], customer: Column) -> list[Column]:
    """Columns of a few words that tell of the order, not of the customer or the goods."""
    short = [
        c for c in columns if c.name and c.numbers is None and c.few and not c.hints("category")
    ]
    short = [c for c in short if c.hints("status") or not c.hints("thing") or c.hints("group")]
    regulars = customer.distinct < customer.filled / 2

    def is_own(column: Column) -> bool:
        about_them = re.search("customer|member|account|subscri", words(column.name))
        return bool(about_them or not column.hints("status")) and customer.determines(column)

    return [column for column in short if not (regulars and is_own(column))]


def skipped(
    columns: list[Column], customer: Column, amounts: Array, refunds_are_given: bool
) -> dict[str, list[str]]:
    pattern = _UNDONE if refunds_are_given else f"{_UNDONE}|{_PAID_BACK}"
    found = {c.name: _charged(c, pattern, amounts) for c in _states(columns, customer)}
    for column in columns:
        if column.hints("cancelled") and not customer.determines(column):
            marks = [level for level in column.levels if level.lower() in _YES]
            found[column.name] = [ANY_VALUE] if column.dated else marks
    crowd = int(customer.counts.argmax())
    runner_up = np.partition(customer.counts, -2)[-2]
    for code, level in enumerate(customer.levels):
        crowded = code == crowd and customer.counts[code] > CROWDED * runner_up
        if (crowded or not level[-1].isdigit()) and re.match(_NOBODY, level.lower()):
            found.setdefault(customer.name, []).append(level)
    return {name: values for name, values in found.items() if values}


def refunds(columns: list[Column], customer: Column, amounts: Array) -> dict[str, list[str]]:
    """Values that mark a refund whose amount is written without a minus."""
    found = {c.name: _charged(c, _REFUND, amounts) for c in _states(columns, customer)}
    return {name: values for name, values in found.items() if values}
