"""The fitted model: all that scoring needs, as plain JSON."""

import hashlib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from elbowroom.data.customers import Learned
from elbowroom.errors import UserError
from elbowroom.outputs import read_json, to_json, write_json
from elbowroom.params import Lines
from elbowroom.segments.scaling import Scaling

FORMAT = 1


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
    if version != FORMAT:
        raise UserError(f"{path} is damaged. {remedy}")
    return dict(stored)


def _checksum(content: dict[str, Any]) -> str:
    return hashlib.sha256(to_json(content).encode()).hexdigest()


@dataclass(frozen=True)
class Model:
    """The centres and their numbers, names and sizes share the order in which ties are broken."""

    id: str | None
    missing: str
    lines: Lines | None
    learned: Learned
    scaling: Scaling
    centres: list[list[float]]
    numbers: list[int]
    names: list[str]
    sizes: list[int]
    baseline: str | None  # the pin under which the numbers were given
    profile: dict[str, Any]  # what the training customers looked like; see `drift`

    @property
    def order(self) -> list[int]:
        """The centres' places, by segment number."""
        return sorted(range(len(self.numbers)), key=self.numbers.__getitem__)

    @property
    def checksum(self) -> str:
        return _checksum(asdict(self))

    def save(self, path: Path) -> None:
        write_json(path, {"format": FORMAT, "checksum": self.checksum} | asdict(self))

    @staticmethod
    def open(path: Path, remedy: str = "Run `dvc repro`, or fetch it with `dvc pull`.") -> "Model":
        stored = read_versioned(path, remedy)
        del stored["format"]
        try:
            if stored.pop("checksum") != _checksum(stored):
                raise ValueError
        except (KeyError, ValueError):
            raise UserError(f"{path} is damaged. {remedy}") from None
        typed: dict[str, Any] = {
            "lines": stored["lines"] and Lines(**stored["lines"]),
            "learned": Learned(**stored["learned"]),
            "scaling": Scaling.of(stored["scaling"]),
        }
        return Model(**stored | typed)
