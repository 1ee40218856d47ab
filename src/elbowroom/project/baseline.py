"""The pinned baseline: names in git, and the model and customer list in DVC."""

from dataclasses import asdict, dataclass
from pathlib import Path

from elbowroom.project import paths
from elbowroom.errors import UserError
from elbowroom.storage import digest, write_json
from elbowroom.model.model import FORMAT, Model, read_versioned

INDEX = paths.BASELINE / "baseline.json"
PIN_LENGTH = 12
PULL = "Fetch the baseline with `dvc pull`, or restore it with `dvc checkout`."
RESTORE = f"Restore it with `git checkout -- {INDEX.as_posix()}`."


@dataclass(frozen=True)
class Baseline:
    pin: str  # the start of the pinned model's checksum, and the name of its folder
    names: dict[str, str]  # by segment number
    list_digest: str  # of the pinned customer list
    next_number: int  # no pinned baseline has used this number or a higher one

    @property
    def folder(self) -> Path:
        return folder_of(self.pin)

    @property
    def customers(self) -> Path:
        """The `id` and `segment` of each customer at the pin."""
        path = self.folder / "customers.parquet"
        if not path.exists() or digest([path]) != self.list_digest:
            raise UserError(f"{path} is missing or damaged. {PULL}")
        return path

    def name(self, number: int) -> str:
        return self.names.get(str(number), "")

    def model(self) -> Model:
        model = Model.open(self.folder / "model.json", PULL)
        if not self.pins(model):
            raise UserError(f"{self.folder} does not hold the pinned model. {PULL}")
        return model

    def pins(self, model: Model) -> bool:
        return self.pin == pin_of(model)

    def save(self) -> None:
        write_json(INDEX, {"format": FORMAT} | asdict(self))


def folder_of(pin: str) -> Path:
    return paths.BASELINE / f"pin-{pin}"


def pin_of(model: Model) -> str:
    return model.checksum[:PIN_LENGTH]


def current() -> Baseline | None:
    if not INDEX.exists():
        if any(paths.BASELINE.glob("pin-*.dvc")):
            raise UserError(f"{INDEX} is missing, though {paths.BASELINE} holds a pin. {RESTORE}")
        return None
    stored = read_versioned(INDEX, RESTORE)
    pin, names, next_number = (stored.get(key) for key in ("pin", "names", "next_number"))
    if not (
        isinstance(pin, str)
        and pin.isalnum()
        and isinstance(next_number, int)
        and isinstance(names, dict)
        and all(key.isdecimal() and isinstance(name, str) for key, name in names.items())
        and next_number > max(map(int, names), default=next_number)
    ):
        raise UserError(f"{INDEX} is damaged. {RESTORE}")
    return Baseline(pin, names, str(stored.get("list_digest")), next_number)


def names_for(model: Model) -> list[str]:
    """The names of the model's segments, as the baseline has them now."""
    baseline = current()
    pin = baseline.pin if baseline else None
    if model.baseline != pin and not (baseline and baseline.pins(model)):
        raise UserError(
            f"{paths.MODEL} was numbered under another baseline. Run `dvc repro` first."
        )
    return [baseline.name(number) if baseline else "" for number in model.numbers]
