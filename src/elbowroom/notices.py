"""What a step has to tell the user. Only the edge prints it."""

from typing import Literal

from elbowroom.records import Record


class Notice(Record, frozen=True):
    kind: Literal["note", "warning"]
    text: str
    remedy: str = ""

    def __str__(self) -> str:
        lead = "Warning: " if self.kind == "warning" else ""
        return f"{lead}{self.text} {self.remedy}".strip()


def note(text: str, remedy: str = "") -> Notice:
    return Notice("note", text, remedy)


def warning(text: str, remedy: str) -> Notice:
    return Notice("warning", text, remedy)
