"""Learn how each feature is shaped and scaled."""

from elbowroom.config import Config
from elbowroom.features import wording
from elbowroom.features.learning import learn, require_rows
from elbowroom.parallel.workspace import Workspace
from elbowroom.project import baseline
from elbowroom.project.paths import Project
from elbowroom.project.results import open_dataset
from elbowroom.storage import write_json


def run(config: Config, project: Project, work: Workspace) -> None:
    dataset, pinned = open_dataset(project), baseline.current(project)
    encoder = learn(dataset, config.standardise, work, pinned.model.encoder if pinned else None)
    # `fit` would refuse too, but only after `elbow` has overwritten its metrics.
    require_rows(dataset, encoder, config.k)
    write_json(project.encoder, encoder)
    print(*wording.sentences(encoder, dataset.fields), sep="\n")
