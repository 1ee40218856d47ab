"""Judging every k of the curve, and trying a remedy before it is given."""

from msgspec.structs import replace

from elbowroom.config import Config
from elbowroom.data.dataset import Dataset
from elbowroom.evidence.advice import Advice, recommend
from elbowroom.evidence.quality import judge
from elbowroom.features.encoder import Encoder
from elbowroom.features.learning import learn
from elbowroom.model import fitting
from elbowroom.model.curve import Curve
from elbowroom.parallel.workspace import Workspace


def advise(dataset: Dataset, encoder: Encoder, curve: Curve, work: Workspace) -> Advice:
    return recommend(*judge(dataset, encoder, curve.solutions, work))


def with_remedy(
    advice: Advice, dataset: Dataset, config: Config, pinned: Encoder | None, work: Workspace
) -> Advice:
    """Try `transform: auto`, unless the segments are natural or the user has asked for shares."""
    if advice.structure == "natural" or config.standardise.transform in ("auto", "share"):
        return advice
    encoder = learn(dataset, replace(config.standardise, transform="auto"), work, pinned)
    curve = fitting.search(dataset, encoder, config.settings, config.elbow.k_max, work)
    return replace(advice, shaped=advise(dataset, encoder, curve, work).recommended)
