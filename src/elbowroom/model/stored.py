"""The model as a JSON file, in today's format and every earlier one."""

import hashlib
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from elbowroom.errors import UserError
from elbowroom.model.model import Model
from elbowroom.records import from_plain, to_json, to_plain
from elbowroom.storage import read_json, write_json

FORMAT = 3
REPRODUCE = "Run `dvc repro`, or fetch it with `dvc pull`."

Stored = dict[str, Any]


def read_versioned(path: Path, remedy: str) -> Stored:
    """Read a JSON file of ours, and refuse a format that this version does not know."""
    try:
        stored = read_json(path)
        version = stored["format"]
    except FileNotFoundError:
        raise UserError(f"{path} is missing. {remedy}") from None
    except (ValueError, KeyError, TypeError, RecursionError):
        raise UserError(f"{path} is damaged. {remedy}") from None
    if type(version) is not int or version < 1:
        raise UserError(f"{path} is damaged. {remedy}")
    if version > FORMAT:
        raise UserError(
            f"{path} has format {version}, from a newer elbowroom; this one reads format {FORMAT}. "
            "Upgrade elbowroom."
        )
    return dict(stored)


def _checksum(content: Stored) -> str:
    """Hash the text as it is stored, so that no later field changes an old model's identity."""
    return hashlib.sha256(to_json(content).encode()).hexdigest()


def _from_format_1(old: Stored) -> Stored:
    scaling, learned = old["scaling"], old["learned"]
    features = [{"kind": "constant", "name": name} for name in scaling["features"]]
    for j in scaling["varying"]:
        features[j] |= {"kind": "number", "transform": scaling["transform"]}
    numbers = old["lines"]["amount"] if old["lines"] else features
    fills = learned["medians"] or [0.0 if old["missing"] == "zero" else None for _ in numbers]
    return old | {
        "encoder": scaling | {"features": features},
        "learned": learned | {"fills": fills, "refunds_are_visits": True},
    }


def _from_format_2(old: Stored) -> Stored:
    return old | {"encoder": old["encoder"] | {"scaler": old["encoder"]["ruler"]}}


MIGRATIONS = [_from_format_1, _from_format_2]


def _content(model: Model) -> Stored:
    return {key: value for key, value in to_plain(model).items() if key != "checksum"}


def sealed(model: Model) -> Model:
    """Give the model with the checksum that its file will have."""
    return replace(model, checksum=_checksum(_content(model)))


def save(path: Path, model: Model) -> None:
    write_json(path, {"format": FORMAT, "checksum": model.checksum} | _content(model))


def open_model(path: Path, remedy: str = REPRODUCE) -> Model:
    stored = read_versioned(path, remedy)
    version, checksum = stored.pop("format"), stored.pop("checksum", None)
    if checksum != _checksum(stored):
        raise UserError(f"{path} is damaged. {remedy}")
    for migrate in MIGRATIONS[version - 1 :]:
        stored = migrate(stored)
    return from_plain(stored | {"checksum": checksum}, Model)
