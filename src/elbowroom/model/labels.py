"""Each customer's centre, stored beside the parts so that later stages need not assign again."""

from pathlib import Path

import numpy as np

from elbowroom.arrays import Array
from elbowroom.data.parts import Part


def _path(folder: Path, part: Part) -> Path:
    return folder / f"{part.path.stem}.bin"


def save(folder: Path, part: Part, labels: Array, aside: Array) -> None:
    _path(folder, part).write_bytes(np.array([labels, aside], np.uint8).tobytes())


def load(folder: Path, part: Part) -> tuple[Array, Array]:
    """Give each row's index in the model's centres, and whether it was set aside."""
    labels, aside = np.fromfile(_path(folder, part), np.uint8).reshape(2, -1)
    return labels, aside.view(bool)


def clusters(folder: Path, parts: list[Part]) -> Array:
    """Give every customer's index in the model's centres."""
    return np.concatenate([load(folder, part)[0] for part in parts])
