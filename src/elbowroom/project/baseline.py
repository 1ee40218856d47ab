"""The pinned baseline: names in git, and the model and customer list in DVC."""

from pathlib import Path
from typing import Annotated

import msgspec
from msgspec.structs import replace

from elbowroom.baseline.changes import Baseline
from elbowroom.config import Config
from elbowroom.errors import UserError
from elbowroom.model.model import Model
from elbowroom.model.stored import FORMAT, open_model, read_versioned
from elbowroom.project.paths import Project
from elbowroom.records import Record, from_plain, to_plain
from elbowroom.storage import digest, remove, write_json

INDEX = "baseline.json"
MODEL = "model.json"
CUSTOMERS = "customers.parquet"
PULL = "Fetch the baseline with `dvc pull`, or restore it with `dvc checkout`."
RESTORE = f"Restore it with `git checkout -- data/baseline/{INDEX}`."


class Index(Record, frozen=True):
    pin: Annotated[str, msgspec.Meta(pattern=r"^\w+$")]  # the start of the model's checksum
    names: dict[int, str]  # by segment number
    list_digest: str  # of the pinned customer list
    next_number: int
    params: Config | None = None  # at the pin; formats 1 and 2 lack them
    labels: dict[int, str] = {}  # the drafts at the pin


def folder_of(project: Project, pin: str) -> Path:
    return project.baseline / f"pin-{pin}"


def tracker(project: Project, pin: str) -> Path:
    return folder_of(project, pin).with_suffix(".dvc")


def pending_tracker(project: Project, pin: str) -> Path:
    """Name the pin's .dvc file until the index is saved.

    Under its final name, the index would seem to be lost.
    """
    return project.baseline / f"pending-{pin}.dvc"


def save(project: Project, index: Index) -> None:
    write_json(project.baseline / INDEX, {"format": FORMAT} | to_plain(index))


def index(project: Project) -> Index | None:
    path = project.baseline / INDEX
    if not path.exists():
        if any(project.baseline.glob("pin-*.dvc")):
            raise UserError(f"{path} is missing, though {project.baseline} holds a pin. {RESTORE}")
        return None
    try:
        found = from_plain(read_versioned(path, RESTORE), Index)
        if found.names and found.next_number > max(found.names):
            return found
    except msgspec.ValidationError:
        pass
    raise UserError(f"{path} is damaged. {RESTORE}")


def clear_unfinished(project: Project) -> None:
    """Remove what a stopped `pin` has left, which a clone would lack."""
    pin = found.pin if (found := index(project)) else ""
    if pending_tracker(project, pin).exists():
        pending_tracker(project, pin).replace(tracker(project, pin))
    folders = {path for path in project.baseline.glob("pin-*") if path.is_dir()}
    untracked = {path for path in folders if not path.with_suffix(".dvc").exists()}
    for path in [*project.baseline.glob("pending-*.dvc"), *untracked - {folder_of(project, pin)}]:
        remove(path)


def current(project: Project) -> Baseline | None:
    if not (found := index(project)):
        return None
    folder = folder_of(project, found.pin)
    model, customers = open_model(folder / MODEL, PULL), folder / CUSTOMERS
    if model.version != found.pin:
        raise UserError(f"{folder} does not hold the pinned model. {PULL}")
    if not customers.exists() or digest([customers]) != found.list_digest:
        raise UserError(f"{customers} is missing or damaged. {PULL}")
    return Baseline(
        found.pin, model, found.names, found.next_number, customers, found.params, found.labels
    )


def with_names(project: Project, model: Model) -> Model:
    """Give the model with its segments' names as the baseline has them now."""
    found = index(project)
    pin, names = (found.pin, found.names) if found else (None, {})
    if pin not in (model.baseline, model.version):
        raise UserError(
            f"{project.model} was numbered under another baseline. Run `dvc repro` first."
        )
    return replace(model, baseline=pin, names=[names.get(number, "") for number in model.numbers])
