"""What a run is compared with."""

from dataclasses import dataclass
from pathlib import Path

from elbowroom.model.model import Model


@dataclass(frozen=True)
class Baseline:
    pin: str
    model: Model
    names: dict[int, str]  # by segment number
    next_number: int  # no pinned baseline has used this number or a higher one
    customers: Path  # the `id` and `segment` of each customer at the pin

    def name(self, number: int) -> str:
        return self.names.get(number, "")
