"""Ids that stand for no customer. The model keeps them, so that none has to go in git."""

from elbowroom.config import Lines
from elbowroom.data.database import Connection

CROWDED = 3  # times any other id's lines
GUEST_WORDS = r"guest|gast|anonym\w*|unknown|(walk.?in|cash)( sale| customer)?"
GUEST_NUMBERS = r"0+|-1|9{4,}"  # these stand for guests only where they are crowded


def ids(db: Connection, lines: Lines) -> list[str]:
    """Those of the view `customers` that `drop_guests` and `house_account` leave out."""
    if not (lines.drop_guests or lines.house_account):
        return []
    found = db.rows(
        f"""SELECT who FROM (
                SELECT who, count(*) > {CROWDED} * lead(count(*)) OVER busiest
                    AND row_number() OVER busiest = 1 AS crowded
                FROM customers WHERE who IS NOT NULL GROUP BY who
                WINDOW busiest AS (ORDER BY count(*) DESC))
            WHERE crowded AND $1 OR $2 AND (
                regexp_full_match(lower(who), $3) OR crowded AND regexp_full_match(who, $4))
            ORDER BY who""",
        *(lines.house_account, lines.drop_guests, GUEST_WORDS, GUEST_NUMBERS),
    )
    return [who for (who,) in found]
