"""What each stage writes for its user and prints: the metrics, the tables and the report."""

from typing import Any

from msgspec.structs import asdict, replace

from elbowroom import environment
from elbowroom.data.export import export
from elbowroom.describe.means import SMALLEST_IN_GIT
from elbowroom.display import number, percent, score, table
from elbowroom.errors import counted
from elbowroom.features.encoder import guidance, treatments
from elbowroom.pipeline import tables
from elbowroom.pipeline.run import Results
from elbowroom.project import baseline, inputs
from elbowroom.project.paths import Project
from elbowroom.quality.advice import remedy, structure, verdict
from elbowroom.storage import write_csv, write_json, write_text

SHOWN_FEATURES = 6


def load(results: Results, project: Project) -> None:
    """Nothing of this stage is in git, so a bad table leaves metrics/ as it was."""
    dataset = results.dataset
    baseline.clear_unfinished(project)
    print(f"Loaded {counted(len(dataset.features), 'feature')} from {dataset.source}.")
    reconciliation = (
        dataset.reconciliation.without_amounts() if environment.is_ci() else dataset.reconciliation
    )
    print(reconciliation, *dataset.notices, *inputs.settle(project, results.config.data), sep="\n")
    if dataset.reconciliation.left_out:
        print(f"{project.relative(project.dropped)} lists the rows left out.")


def standardise(results: Results, project: Project) -> None:
    # `fit` would refuse too, but only after `elbow` has overwritten its metrics.
    results.encoder.require_rows(results.dataset, results.config.k)
    encoder = results.encoder
    if results.baseline:
        print("For a fresh fit:")
    print(*guidance(encoder), *treatments(encoder, results.dataset.fields), sep="\n")


def elbow(results: Results, project: Project) -> None:
    curve = results.curve
    sse = {k: round(best.sse, 6) for k, best in enumerate(curve.solutions, 1)}
    write_csv(project.metrics / "elbow.csv", ["k", "sse"], sse.items())
    by_k = {f"k{k}": value for k, value in sse.items()}
    write_json(project.metrics / "elbow.json", {"suggested_k": curve.suggested_k, "sse": by_k})

    print(f"Searched k = 1 to {len(sse)}; the curve is in metrics/elbow.csv.")
    if len(sse) < results.config.elbow.k_max:
        print(f"The curve ends at k = {len(sse)}, the number of distinct rows.")
    if curve.suggested_k:
        print(f"The curve bends at k = {curve.suggested_k}.")


def fit(results: Results, project: Project) -> None:
    best, explained, changes = results.fit.best, results.fit.explained, results.fit.changes
    ends = [round(start.sse, 6) for start in results.starts]
    metrics: dict[str, Any] = {
        "segments": len(best.centres),
        "sse": round(best.sse, 6),
        "explained": round(explained, 6),
        "converged": best.converged,
        "starts": {"best_sse": min(ends), "worst_sse": max(ends)},
    }
    if changes:
        counts = {"new": len(changes.new), "vanished": len(changes.gone)}
        shares = {"changed_share": changes.changed, "refit_gain": changes.refit_gain}
        metrics["baseline"] = shares | counts
    write_json(project.metrics / "fit.json", metrics)
    rows = [(i, ends[i], start.iterations) for i, start in enumerate(results.starts)]
    write_csv(project.metrics / "starts.csv", ["start", "sse", "iterations"], rows)

    share = f"{percent(max(explained, 0))} of the variance explained"
    print(f"{counted(results.model.k, 'segment')}: SSE {best.sse:,.3f}, {share}.")
    if not best.converged:
        print("The run stopped at search.max_iter before it converged. Raise that limit.")
    if changes:
        if changes.movements and environment.is_ci():  # the value lost may be one customer's
            changes = replace(changes, movements=replace(changes.movements, at_risk=None))
        print(*changes.sentences(), sep="\n")


def _segments_shown(header: list[str], rows: list[list[tables.CsvCell]]) -> str:
    def cell(value: tables.CsvCell) -> str:
        return value if isinstance(value, str) else number(value)

    means = [j for j, name in enumerate(header) if name.startswith("mean_")][:SHOWN_FEATURES]
    if header[-1] == "outcome":
        means.insert(0, len(header) - 1)
    lines = []
    for row in rows:
        segment, name, size, share = row[:4]
        title = name or row[header.index("label")]
        lines.append([segment, title, cell(size), f"{share:.1%}", *(cell(row[j]) for j in means)])
    names = [header[j].removeprefix("mean_") for j in means]
    return table(["segment", "", "size", "share", *names], lines, left=2)


def summarise(results: Results, project: Project) -> None:
    dataset, model, summary = results.dataset, results.model, results.summary
    exact = tables.segments(model, dataset.fields, summary)
    for_git = tables.segments(model, dataset.fields, summary, for_git=True)
    export(project.assignments, tables.assignments(dataset, model, results.labels))
    write_csv(project.segments, *exact)
    write_csv(project.metrics / "segments.csv", *for_git)
    metrics = {
        "rows": dataset.rows,
        "rows_dropped": dataset.reconciliation.rows_left_out,
        "rows_set_aside": summary.figures.set_aside,
        "largest": max(model.sizes),
        "smallest": min(model.sizes),
    }
    write_json(project.metrics / "summary.json", metrics)

    # A CI log is read by all who can read git, and a segment of one is a customer's row.
    print(_segments_shown(*(for_git if environment.is_ci() else exact)))
    if model.outcomes and model.outcomes.from_pin:
        print("The outcomes are those at the pin, since this file has none.")
    if summary.figures.set_aside:
        aside = counted(summary.figures.set_aside, "customer")
        print(f"Set aside from the fit, but assigned and marked: {aside}.")
    is_public = results.config.data.is_public
    if not is_public or len(dataset.features) > SHOWN_FEATURES:
        print(f"All exact means are in {project.relative(project.segments)}.")
    if not is_public and min(model.sizes) < SMALLEST_IN_GIT:
        print(f"metrics/ leaves out the means of segments under {SMALLEST_IN_GIT} customers.")


def advise(results: Results, project: Project) -> None:
    advice, rows, shown = results.advice, [], []
    for each in advice.by_k:
        least = each.least_stability if each.k > 1 else None
        rows.append([each.k, each.sse, each.silhouette, least, min(each.sizes)])
        shares = [percent(min(each.shares)), percent(max(each.shares))]
        shown.append([each.k, structure(each), score(least), *shares])
    metrics = {"recommended_k": advice.recommended_k, "structure": advice.structure}
    write_json(project.metrics / "advice.json", metrics)
    header = ["k", "sse", "silhouette", "least_stability", "smallest"]
    write_csv(project.metrics / "choice.csv", header, rows)

    print(advice)
    print(table(["k", "segments", "least stability", "smallest", "largest"], shown[1:]))


def crosscheck(results: Results, project: Project) -> None:
    found = results.crosscheck
    runs, agreeing, apart = found.verdicts.total(), found.verdicts["agree"], found.verdicts["apart"]
    columns = ["k", "sse", "kmeans_pp_sse", "minibatch_sse"]
    write_csv(project.metrics / "crosscheck.csv", columns, found.errors)
    metrics = {"runs": runs, "runs_agreeing": agreeing, "runs_apart": apart}
    write_json(project.metrics / "crosscheck.json", metrics)

    where = f", on a sample of {found.sampled:,} rows" if found.sampled else ""
    print(f"scikit-learn's Lloyd agrees with ours on {agreeing} of {runs} runs{where}.")
    if apart:
        print(f"Counted apart, for a tie or an empty cluster, where the rules differ: {apart}.")
    if differing := found.verdicts["differ"]:
        print(f"Warning: {differing} runs differ for no known reason. Please report this.")


def evaluate(results: Results, project: Project) -> None:
    model, evidence, accuracy = results.model, results.evidence, results.fit.rule_accuracy
    quality, rows, shown = evidence.quality, [], []
    for cluster in model.order:
        stability, silhouette = quality.stabilities[cluster], quality.silhouettes[cluster]
        segment = model.numbers[cluster], model.names[cluster]
        rows.append([*segment, stability, verdict(stability), silhouette])
        shown.append([*segment, score(stability), verdict(stability), score(silhouette)])
    metrics = {
        "silhouette": quality.silhouette,
        "least_stability": quality.least_stability,
        "rule_accuracy": accuracy,
    }
    header = ["segment", "name", "stability", "verdict", "silhouette"]
    write_csv(project.outlook, *tables.outlook(model, results.fit.outlook))
    write_json(project.metrics / "quality.json", metrics)
    write_json(project.metrics / "outcome.json", asdict(evidence.usefulness))
    write_csv(project.metrics / "quality.csv", header, rows)

    print(table(header, shown))
    for sentence in evidence.usefulness.sentences(results.dataset.from_lines, model.k):
        print(sentence)
    if results.fit.outlook:
        print(f"What each segment did next is in {project.relative(project.outlook)}.")
    if accuracy is not None:
        print(f"Rules by hand place {percent(accuracy)} of unseen customers rightly.")


def report(results: Results, project: Project) -> None:
    from elbowroom.report.page import render

    run = results.run
    run.require_current()
    write_text(project.report, render(run))
    print(f"This run has k = {run.model.k}. {run.advice}")
    for due in run.fit.changes.refit_due if run.fit.changes else []:
        print(due)
    if better := remedy(run.advice, run.evidence.quality):
        print(f"{better.text}\n  {better.remedy}")
    print(f"Open {project.relative(project.report)} for the report.")


WRITERS = {
    writer.__name__: writer
    for writer in (load, standardise, elbow, fit, summarise, advise, crosscheck, evaluate, report)
}
