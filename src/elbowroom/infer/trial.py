"""Loading the whole file: to settle its empty cells, and to show what each choice would give."""

from dataclasses import dataclass

from msgspec.structs import replace

from elbowroom.config import Config, Data
from elbowroom.data.dataset import Dataset
from elbowroom.data.loading import load
from elbowroom.errors import EmptyCell
from elbowroom.notices import Notice, note
from elbowroom.parallel.workspace import Workspace
from elbowroom.read.source import Source


@dataclass(frozen=True)
class Trial:
    data: Data
    dataset: Dataset
    notices: list[Notice]


def _missing_policies(data: Data) -> list[Data]:
    """From the strictest on. An id or a date cannot be filled, nor should a line's amount be."""
    if data.lines:
        return [data, replace(data, missing="drop")]
    options = [data, replace(data, missing="median"), replace(data, missing="drop")]
    if data.blank_is_zero == data.features:
        options[:2] = [replace(data, missing="zero", blank_is_zero=[])]
    return options


def load_with_missing_policy(
    source: Source, config: Config, work: Workspace, settle: bool
) -> Trial:
    """Load under the strictest `data.missing` that the file allows, if it is to `settle`."""
    data = config.data
    data.check()
    options = _missing_policies(data) if settle else [data]
    for option in options:
        try:
            dataset = load(source, option, work.folder(), work, kinds=config.standardise.kinds)
            break
        except EmptyCell:
            if option is options[-1]:
                raise
    said = f"The file has empty cells, so data.missing is {option.missing}."
    return Trial(option, dataset, [note(said)] if option.missing != data.missing else [])
