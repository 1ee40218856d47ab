"""Which categories of spending become features."""

from dataclasses import dataclass

import pyarrow as pa

from elbowroom.data.database import Connection
from elbowroom.data.dataset import Learned
from elbowroom.data.lines.measures import RFM, SHARE, SqlWindow
from elbowroom.errors import listed, quoted
from elbowroom.notices import Notice, note
from elbowroom.read.names import name_key

MOST_CATEGORIES = 20
LEAST_SHARE = 0.01  # of all spending, for a category to be a feature of its own
OTHER = "Other"


@dataclass
class _Category:
    spellings: list[str]
    moved: int = 0  # money, in either direction


@dataclass(frozen=True)
class Categories:
    names: list[str]
    other: str | None  # the feature that the rest fold into
    spellings: list[str]  # of the names, where they are not ASCII
    notices: list[Notice]


def _spending(db: Connection, days: SqlWindow | None) -> dict[str, _Category]:
    """Give each category of `counted`, however it is spelled."""
    found: dict[str, _Category] = {}
    inside = f"booked BETWEEN {days.first} AND {days.last}" if days else "true"
    query = f"""SELECT coalesce(category, ''), sum(CASE WHEN {inside} THEN abs(units) ELSE 0 END)
                FROM counted GROUP BY 1"""
    for spelling, moved in sorted(db.rows(query)):
        category = found.setdefault(name_key(spelling), _Category([]))
        category.spellings.append(spelling)
        category.moved += moved
    return found


def _largest(spending: dict[str, _Category], named: list[str]) -> list[str]:
    """Give the large categories and the named ones. A single other one needs no folding."""
    total = sum(category.moved for category in spending.values())
    reserved = {"", *map(name_key, [OTHER, *RFM])}
    ranked = sorted(set(spending) - reserved, key=lambda key: (-spending[key].moved, key))
    top = ranked[:MOST_CATEGORIES]
    large = [key for key in top if spending[key].moved >= LEAST_SHARE * total]
    wanted = {*(large or top), *map(name_key, named)}
    if len(set(spending) - wanted) > 1:
        ranked = [key for key in ranked if key in wanted]
    return [spending[key].spellings[0] for key in ranked]


def choose(
    db: Connection, named: list[str], days: SqlWindow | None, known: Learned | None
) -> Categories:
    """Choose the categories that become features.

    This also makes the table `slots`, which gives each spelling the index of its feature.
    """
    spending = _spending(db, days)
    if known:
        names, other = known.categories or [], known.other
    else:
        names = _largest(spending, [*named, *(name.removesuffix(SHARE) for name in named)])
        other = OTHER if len(names) < len(spending) else None
    slots = {name_key(name): slot for slot, name in enumerate(names)}
    indices = {
        spelling: slots.get(key, len(slots))
        for key, category in spending.items()
        for spelling in category.spellings
    }
    db.register("slots", pa.table({"spelling": list(indices), "slot": list(indices.values())}))
    rest = [category.spellings[0] for key, category in spending.items() if key not in slots]
    notices = []
    if rest and other:
        notices = [note(f"Small or unnamed categories folded into {other!r}: {len(rest):,}.")]
    elif rest:
        unknown = listed([quoted(name) for name in rest], 5)
        notices = [note(f"The model has no feature for {unknown}: not counted.")]
    spellings = [text for text, slot in indices.items() if slot < len(slots) and not text.isascii()]
    return Categories(names, other, spellings, notices)
