"""Learn how each feature is shaped and scaled."""

from elbowroom.config import Config
from elbowroom.errors import counted, quoted
from elbowroom.features.learning import learn, require_rows
from elbowroom.parallel.workspace import Workspace
from elbowroom.project.paths import Project
from elbowroom.project.results import open_dataset
from elbowroom.storage import write_json


def run(config: Config, project: Project, work: Workspace) -> None:
    dataset = open_dataset(project)
    encoder = learn(dataset, config.standardise, work)
    # `fit` would refuse too, but only after `elbow` has overwritten its metrics.
    require_rows(dataset, encoder, config.k)
    write_json(project.encoder, encoder)
    print(f"Standardised {counted(len(encoder.used), 'feature')}.")
    for j, name in enumerate(dataset.features):
        if j not in encoder.used:
            print(f"{quoted(name)} is constant, so it does not affect the segments.")
