"""Judge every k of the curve, and recommend one. Nothing here depends on the k that is set."""

from elbowroom.config import Config
from elbowroom.display import percent, score, table
from elbowroom.evidence.advice import structure
from elbowroom.features.encoder import Encoder
from elbowroom.job.advise import advise, with_remedy
from elbowroom.model.curve import Curve
from elbowroom.parallel.workspace import Workspace
from elbowroom.project import baseline
from elbowroom.project.paths import Project
from elbowroom.project.results import open_dataset, open_record
from elbowroom.storage import write_csv, write_json


def run(config: Config, project: Project, work: Workspace) -> None:
    dataset, pinned = open_dataset(project), baseline.current(project)
    encoder, curve = open_record(project.encoder, Encoder), open_record(project.curve, Curve)
    advice = advise(dataset, encoder, curve, work)
    advice = with_remedy(advice, dataset, config, pinned.model.encoder if pinned else None, work)
    write_json(project.advice, advice)
    metrics = {"recommended_k": advice.recommended_k, "structure": advice.structure}
    write_json(project.metrics / "advice.json", metrics)
    write_csv(
        project.metrics / "choice.csv",
        ["k", "sse", "silhouette", "least_stability", "smallest"],
        [
            [q.k, q.sse, q.silhouette, q.least_stability if q.k > 1 else None, min(q.sizes)]
            for q in advice.by_k
        ],
    )

    print(advice)
    rows = [
        [
            q.k,
            structure(q),
            score(q.least_stability),
            percent(min(q.shares)),
            percent(max(q.shares)),
        ]
        for q in advice.by_k[1:]
    ]
    print(table(["k", "segments", "least stability", "smallest", "largest"], rows))
