"""The fitted model: all that scoring needs, as plain JSON."""

import hashlib
from pathlib import Path
from typing import Any

from elbowroom.config import Lines, Missing
from elbowroom.data.dataset import Learned
from elbowroom.errors import UserError
from elbowroom.storage import read_json, write_json
from elbowroom.records import Record, from_plain, to_json, to_plain
from elbowroom.features.encoder import Scaling

FORMAT = 2


def read_versioned(path: Path, remedy: str) -> dict[str, Any]:
    """A JSON file of ours, in a format that this version knows."""
    try:
        stored = read_json(path)
        version = stored["format"]
    except FileNotFoundError:
        raise UserError(f"{path} is missing. {remedy}") from None
    except (ValueError, KeyError, TypeError, RecursionError):
        raise UserError(f"{path} is damaged. {remedy}") from None
    if type(version) is int and version > FORMAT:
        raise UserError(
            f"{path} has format {version}, from a newer elbowroom; this one reads format {FORMAT}. "
            "Upgrade elbowroom."
        )
    if version not in range(1, FORMAT + 1):
        raise UserError(f"{path} is damaged. {remedy}")
    return dict(stored)


def _checksum(content: dict[str, Any]) -> str:
    return hashlib.sha256(to_json(content).encode()).hexdigest()


class Model(Record, frozen=True):
    """The centres and their numbers, names and sizes share the order in which ties are broken."""

    id: str | None
    missing: Missing
    lines: Lines | None
    learned: Learned
    scaling: Scaling
    centres: list[list[float]]
    numbers: list[int]
    names: list[str]
    sizes: list[int]
    baseline: str | None  # the pin under which the numbers were given
    profile: dict[str, Any]  # what the training customers looked like; see `drift`
    checksum: str = ""  # of the file that it was opened from

    @property
    def order(self) -> list[int]:
        """The centres' places, by segment number."""
        return sorted(range(len(self.numbers)), key=self.numbers.__getitem__)

    def save(self, path: Path) -> None:
        content = to_plain(self)
        del content["checksum"]
        write_json(path, {"format": FORMAT, "checksum": _checksum(content)} | content)

    @staticmethod
    def open(path: Path, remedy: str = "Run `dvc repro`, or fetch it with `dvc pull`.") -> "Model":
        stored = read_versioned(path, remedy)
        version, checksum = stored.pop("format"), stored.pop("checksum", None)
        if checksum != _checksum(stored):
            raise UserError(f"{path} is damaged. {remedy}")
        if version == 1:
            width = len(
                stored["lines"]["amount"] if stored["lines"] else stored["scaling"]["features"]
            )
            fill = 0.0 if stored["missing"] == "zero" else None
            stored["learned"]["fills"] = stored["learned"].pop("medians") or [fill] * width
            stored["learned"]["refunds_are_visits"] = True
        return from_plain(stored | {"checksum": checksum}, Model)
