"""What each of the loaded table's columns holds."""

from typing import Literal

from elbowroom.read.kinds import Kind
from elbowroom.records import Record

Unit = Literal["money", "share", "days", "days ago", "visits"]

EMPTY = "(empty)"
RARE = "(other)"
YES = ("yes", "y", "true", "t", "ja", "oui", "sí", "si", "sim", "tak", "да", "はい", "是")
NO = ("no", "n", "false", "f", "nein", "nee", "non", "não", "nao", "nie", "нет", "いいえ", "否")


class Field(Record, frozen=True):
    """A feature is a number: a date the days before the last, a level its place in the list."""

    name: str
    kind: Kind = "number"
    levels: list[str] = []  # the commonest first; the place after the last is for all others
    unit: Unit | None = None  # where lines say what the number is

    @property
    def yes(self) -> int | None:
        """The place of "yes", if that and "no" are the only answers."""
        answers = [level.casefold() for level in self.levels if level != EMPTY]
        if not is_yes_or_no(answers):
            return None
        return next((i for i, level in enumerate(self.levels) if level.casefold() in YES), None)

    def level(self, place: int) -> str:
        return self.levels[place] if place < len(self.levels) else RARE


def is_yes_or_no(answers: list[str]) -> bool:
    folded = {answer.casefold() for answer in answers}
    return bool(folded & {*YES} and folded & {*NO}) and folded <= {*YES, *NO}
