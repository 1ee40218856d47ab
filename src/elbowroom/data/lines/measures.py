"""What the lines give for each customer, as SQL over the view `counted`.

Its columns: `units` in millionths; `visit`; `occasion`; `seen`, the day unless it is far ahead;
`booked`, the day on which the amount counts; and `slot`, the place of the line's category.
"""

from dataclasses import dataclass

from elbowroom.data.fields import Unit
from elbowroom.data.lines.ledger import MILLIONTHS
from elbowroom.data.parts import feature_column
from elbowroom.read.names import locate, name_key

RFM = ["recency", "frequency", "monetary"]
WITHOUT_AMOUNTS = ["recency", "frequency"]
TENURE, ORDER_VALUE = "tenure", "average_order_value"
RECENT, RECENT_DAYS = "recent_monetary", 90
SHARE = " share"


@dataclass(frozen=True)
class SqlWindow:
    """The limits of a window, each as SQL for a day's number."""

    first: str | int
    last: str | int
    oldest: str | int  # stands for the last visit of a customer who made none


def category_of(name: str, categories: list[str]) -> str | None:
    """Give the category whose spending or share this is."""
    return next((c for c in categories if name_key(name) in map(name_key, (c, c + SHARE))), None)


def unit(name: str, categories: list[str]) -> Unit:
    units: dict[str, Unit] = {"recency": "days ago", "frequency": "visits", TENURE: "days"}
    category = category_of(name, categories)
    if category and name_key(category) != name_key(name):
        return "share"
    return units.get(name_key(name), "money")


def spent(days: SqlWindow | None, condition: str | None = None) -> str:
    conditions = [f"booked BETWEEN {days.first} AND {days.last}" if days else None, condition]
    amount = "units"
    if where := " AND ".join(filter(None, conditions)):
        amount = f"CASE WHEN {where} THEN units ELSE 0 END"
    return f"CAST(sum({amount}) AS DOUBLE) / {MILLIONTHS}"


def _ratio(part: str, whole: str) -> str:
    return f"coalesce(({part}) / nullif({whole}, 0), 0)"


def usual(categories: list[str], days: SqlWindow | None) -> dict[str, str]:
    """Give the features that an empty data.features stands for."""
    found = {name: spent(days, f"slot = {slot}") for slot, name in enumerate(categories)}
    if days:
        last_visit = f"max(CASE WHEN visit AND seen <= {days.last} THEN seen END)"
        inside = f"visit AND booked BETWEEN {days.first} AND {days.last}"
        found["recency"] = f"{days.last} - coalesce({last_visit}, {days.oldest})"
        found["frequency"] = f"count(DISTINCT CASE WHEN {inside} THEN occasion END)"
    if days or not categories:
        found["monetary"] = spent(days)
    return found


def every(categories: list[str], days: SqlWindow | None) -> dict[str, str]:
    """Give every feature, including those that must be named.

    A share or an average of nothing is 0.
    """
    found = usual(categories, days)
    more = {f"{name}{SHARE}": _ratio(found[name], spent(days)) for name in categories}
    if days:
        first_line = f"min(CASE WHEN seen <= {days.last} THEN seen END)"
        more[TENURE] = f"{days.last} - coalesce({first_line}, {days.last})"
        more[RECENT] = spent(SqlWindow(f"{days.last} - {RECENT_DAYS - 1}", days.last, days.last))
        more[ORDER_VALUE] = _ratio(spent(days), found["frequency"])
    return more | {"monetary": spent(days)} | found


def undefined(name: str, categories: list[str], days: SqlWindow | None) -> str | None:
    """Give the condition under which a feature is a share or an average of nothing."""
    if unit(name, categories) == "share":
        return f"({spent(days)}) = 0"
    if name_key(name) == name_key(ORDER_VALUE):
        return f"{usual(categories, days)['frequency']} = 0"
    return None


def named(
    names: list[str], categories: list[str], days: SqlWindow | None, source: str, parameter: str
) -> list[str]:
    """Give the SQL for each of the names, which the user has listed in `parameter`."""
    known = every(categories, days)
    indices = locate(f"{source}, summed by customer,", list(known), dict.fromkeys(names, parameter))
    return [list(known.values())[indices[name]] for name in names]


@dataclass(frozen=True)
class Features:
    """The features that a model takes from lines."""

    names: list[str]
    categories: list[str]  # with the one that the rest fold into
    source: str = ""

    def as_of(
        self,
        lines: str,
        days: SqlWindow | None,
        keys: str,
        more: dict[str, str],
        until: int | None = None,
    ) -> str:
        """Give the query for each customer's features and `value` at the end of `days`.

        It serves the fit, the held-back period, `history` and the warehouse. `keys` tell customers
        apart, and `more` are further columns, which see the lines `until` a later day.
        """
        parameter = "data.features (with lines, other columns go in data.describe)"
        totals = named(self.names, self.categories, days, self.source, parameter)
        columns = {feature_column(j): f"CAST({total} AS DOUBLE)" for j, total in enumerate(totals)}
        columns |= {"value": spent(days)} | more
        selected = ", ".join(f"{total} AS {name}" for name, total in columns.items())
        where = f"WHERE booked <= {until or days.last}" if days else ""
        having = f"HAVING min(booked) <= {days.last}" if days and until else ""
        return f"SELECT {selected} FROM {lines} {where} GROUP BY {keys} {having}"
