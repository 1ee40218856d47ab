"""The fitted model: all that scoring needs."""

from datetime import date

from elbowroom.config import Lines, Missing
from elbowroom.data.dataset import Learned
from elbowroom.data.fields import Field, Number
from elbowroom.errors import UserError
from elbowroom.features.encoder import Encoder
from elbowroom.model.records import Outcomes
from elbowroom.records import Record

VERSION_LENGTH = 12


class TrainingProfile(Record, frozen=True):
    """What the training customers looked like: each feature, then the distance to the centre."""

    rows: int
    sampled: int  # 0 if all rows were used
    medians: list[float]
    steps: list[list[float]]  # quantiles
    mean_ranks: list[float]
    covariance: list[list[float] | float]  # of the ranks; only the diagonal for many features
    far: float
    far_share: float


class Model(Record, frozen=True):
    """The centres and their numbers, names and sizes share the order in which ties are broken."""

    id: str | None
    missing: Missing
    lines: Lines | None
    learned: Learned
    encoder: Encoder
    centres: list[list[float]]
    numbers: list[int]
    names: list[str]
    sizes: list[int]
    baseline: str | None  # the pin under which the numbers were given
    profile: TrainingProfile
    outcomes: Outcomes | None = None
    checksum: str = ""  # of the file that it was opened from

    @property
    def k(self) -> int:
        return len(self.centres)

    @property
    def fields(self) -> list[Field]:
        return self.learned.fields or [Number(name) for name in self.encoder.names]

    @property
    def version(self) -> str:
        """Give the model's short version, which is also the name of its pin."""
        return self.checksum[:VERSION_LENGTH]

    @property
    def order(self) -> list[int]:
        """List the centres' indexes in the order of their segment numbers."""
        return sorted(range(self.k), key=self.numbers.__getitem__)

    def check_as_of(self, as_of: date | None) -> None:
        if as_of and self.learned.last_day is None:
            raise UserError(
                "--as-of is the day that dates count from, and this model has none. Remove it."
            )
