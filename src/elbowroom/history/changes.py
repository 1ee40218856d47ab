"""What changed since the baseline, in sentences for the terminal and the report."""

from typing import Any

from elbowroom.display import percent


def title(number: int | str, name: str) -> str:
    return f"{number} ({name})" if name else str(number)


def changes_in_words(changes: dict[str, Any]) -> list[str]:
    if not changes["compared"]:
        return [
            "No comparison with the baseline is possible: its model does not fit this file, and no "
            "ids are shared. The segments have new numbers and no names."
        ]
    who = (
        "the customers in both runs"
        if changes["by_ids"]
        else "today's customers, as the baseline's model sees them,"
    )
    return [
        f"{percent(changes['changed'])} of {who} changed segment.",
        *(
            f"Segment {number} is new; its number is provisional until the next pin."
            for number in changes["new"]
        ),
        *(
            f"Segment {title(number, changes['before'][str(number)])} has vanished."
            for number in changes["vanished"]
        ),
    ]
