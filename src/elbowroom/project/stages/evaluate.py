"""Judge the segments, and gather all figures for the report."""

from elbowroom.config import Config
from elbowroom.display import percent, score, table
from elbowroom.evidence.advice import Advice
from elbowroom.evidence.evaluation import evaluate
from elbowroom.evidence.evidence import verdict
from elbowroom.job import tables
from elbowroom.model.stored import open_model
from elbowroom.parallel.workspace import Workspace
from elbowroom.project.paths import Project
from elbowroom.project.results import open_dataset, open_record
from elbowroom.report.run import Fit
from elbowroom.storage import write_csv, write_json

HEADER = ["segment", "name", "stability", "verdict", "silhouette"]


def run(config: Config, project: Project, work: Workspace) -> None:
    dataset, model = open_dataset(project), open_model(project.model)
    fit = open_record(project.fit, Fit)
    advice = open_record(project.advice, Advice)
    evidence = evaluate(config, dataset, model, advice, fit.best, project.labels.absolute(), work)
    quality, rows, shown = evidence.quality, [], []
    for place in model.order:
        stability, silhouette = quality.stabilities[place], quality.silhouettes[place]
        segment = model.numbers[place], model.names[place]
        rows.append([*segment, stability, verdict(stability), silhouette])
        shown.append([*segment, score(stability), verdict(stability), score(silhouette)])
    metrics = {
        "silhouette": quality.silhouette,
        "least_stability": quality.least_stability,
        "rule_accuracy": fit.rule_accuracy,
    }
    write_json(project.evidence, evidence)
    write_csv(project.outlook, *tables.outlook(model, evidence.outlook))
    write_json(project.metrics / "quality.json", metrics)
    write_csv(project.metrics / "quality.csv", HEADER, rows)

    print(table(HEADER, shown))
    if evidence.outlook:
        print(f"What each segment did next is in {project.relative(project.outlook)}.")
    if fit.rule_accuracy is not None:
        print(f"Rules by hand place {percent(fit.rule_accuracy)} of unseen customers rightly.")
