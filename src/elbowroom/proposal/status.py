"""Which values of a column mark lines that do not count, or refunds."""

import re

import numpy as np
import pyarrow as pa

from elbowroom.arrays import Array
from elbowroom.config import ANY_VALUE
from elbowroom.proposal.column import Column
from elbowroom.proposal.naming import words
from elbowroom.read.cells import mask, matches

# What a value means cannot be told from the cells around it.
_UNDONE = (
    r"\b(cancel|void|fail|declin|denied|reject|expired|draft|abandon|delet|abort|trash|fraud|"
    r"unavail|lost|blocked|unsuccess|storn|abgebroch|abgelehnt|fehlgeschl|(ge)?ann?ul|echou|echec|refus|fallid|"
    r"fallit|falh|rechaz|recusad|mislukt|avbr|makul|iptal|zrus|отмен|ошибк)|"
    r"キャンセル|取消|失敗|失败|취소"
)
_PAID_BACK = r"^(fully )?(refunded|returned|reversed|erstattet|reembolsad[oa]|rembourse)$"
_REFUND = (
    r"^((payment|sales?) )?(refund|return|chargeback|credit (note|memo)|gutschrift|retoure|"
    r"erstattung|avoir|reembolso|devolucion|devolucao|nota de credito|возврат|返品|返金)"
    r"( receipt)?$"
)
_NO_TRADE = r"withdrawal|payout|^(bank )?(deposit|transfer)$|^(estimate|quote|angebot|devis)$"
_SALE = r"^(invoice|sales? receipt|rechnung|factur[ae])$"
_SETTLING = r"^((customer|received?) )?(payment|zahlung|pago|paiement)$"
_SIDES = ({"s", "h"}, {"d", "c"}, {"dr", "cr"}, {"debit", "credit"})
_NO = ("0", "false", "no", "n", "f", "nein")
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


def _worded(columns: list[Column]) -> list[Column]:
    """Columns of a few words that are not about the goods."""
    short = [c for c in columns if c.name and c.numbers is None and c.few]
    short = [column for column in short if not column.hints("category")]
    return [c for c in short if c.hints("status", "group") or not c.hints("thing")]


def _states(columns: list[Column], customer: Column) -> list[Column]:
    """Those of them that tell of the order, not of the customer."""
    regulars = customer.distinct < customer.filled / 2

    def is_own(column: Column) -> bool:
        about_them = re.search("customer|member|account|subscri", words(column.name))
        return bool(about_them or not column.hints("status")) and customer.determines(column)

    return [column for column in _worded(columns) if not (regulars and is_own(column))]


def placeholders(customer: Column) -> list[int]:
    """The ids that stand for nobody in particular, by their place among the levels."""
    if customer.distinct < 2:
        return []
    crowd, runner_up = int(customer.counts.argmax()), np.partition(customer.counts, -2)[-2]
    crowded = customer.counts[crowd] > CROWDED * runner_up
    levels = customer.levels
    suspects = np.flatnonzero(mask(matches(pa.array(levels), f"(?i){_NOBODY}"))).tolist()
    return [c for c in suspects if not levels[c][-1].isdigit() or (crowded and c == crowd)]


def _no_sales(column: Column) -> list[str]:
    """Payments beside their invoices, deals that are not won, and the firm's own transfers."""
    said = {level: words(level) for level in column.levels}
    if won := [level for level, text in said.items() if re.search(r"\bwon$", text)]:
        return [level for level in said if level not in won]
    pattern = _NO_TRADE
    if any(re.match(_SALE, text) for text in said.values()):
        pattern += f"|{_SETTLING}"
    elif re.search("method|pay|tender", words(column.name)):  # a transfer is a way to pay
        return []
    found = [level for level, text in said.items() if re.search(pattern, text)]
    return found if len(found) < len(said) else []


def skipped(
    columns: list[Column], customer: Column, amounts: Array, refunds_are_given: bool
) -> dict[str, list[str]]:
    pattern = _UNDONE if refunds_are_given else f"{_UNDONE}|{_PAID_BACK}"
    found = {column.name: _no_sales(column) for column in _worded(columns)}
    for column in _states(columns, customer):
        found[column.name] = sorted({*found[column.name], *_charged(column, pattern, amounts)})
    for column in columns:
        if column.hints("cancelled") and not customer.determines(column):
            marks = [level for level in column.levels if level.lower() in _YES]
            found[column.name] = [ANY_VALUE] if column.dated else marks
        if column.hints("paid") and column.distinct == 2 and not customer.determines(column):
            found[column.name] = [level for level in column.levels if level.lower() in _NO]
    found[customer.name] = [customer.levels[code] for code in placeholders(customer)]
    return {name: values for name, values in found.items() if values}


def refunds(columns: list[Column], customer: Column, amounts: Array) -> dict[str, list[str]]:
    """Values that mark a refund whose amount is written without a minus."""
    states = _states(columns, customer)
    found = {column.name: _charged(column, _REFUND, amounts) for column in states}
    for column in states:
        if set(map(str.lower, column.levels)) in _SIDES and not (amounts < 0).any():
            found[column.name] = [column.levels[column.counts.argmin()]]
    return {name: values for name, values in found.items() if values}
