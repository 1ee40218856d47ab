"""Judge the segments, and gather all figures for the report."""

import math

import numpy as np

from elbowroom.project import paths
from elbowroom.evidence import census, quality, rules, views
from elbowroom.evidence.stability import verdict
from elbowroom.config import Config
from elbowroom.display import percent, table
from elbowroom.kmeans.sample import Sample
from elbowroom.storage import scratch, write_csv, write_json
from elbowroom.model.assign import assign
from elbowroom.model.model import Model
from elbowroom.evidence.sums import add_up
from elbowroom.project.stages import inputs


def run(params: Config) -> None:
    customers, model, curve = inputs.customers(), Model.open(paths.MODEL), inputs.solutions()
    scaling, centres, k = model.scaling, np.array(model.centres), len(model.centres)
    sums = add_up(customers, k)
    sample = quality.representatives(customers, model)
    assigned, weights = assign(sample.rows, scaling, centres), sample.weights
    labels, kept = assigned.labels, ~assigned.aside

    fitted = Sample(
        assigned.rows[kept],
        weights[kept],
        sample.whole,
        (sample.chances * np.ones(len(kept)))[kept],
    )
    judged = quality.judge(
        fitted, [solution.centres for solution in curve] + [centres] * (k > len(curve))
    )
    ours = judged[min(k, len(judged)) - 1]
    verdicts = [verdict(figure) for figure in ours.stabilities]
    by_k = [
        [
            i,
            round(solution.sse, 6),
            found.silhouette,
            found.least_stability if i > 1 else None,
            int(solution.sizes.min()),
        ]
        for i, (solution, found) in enumerate(zip(curve, judged, strict=False), 1)
    ]

    # Under `share` the segments differ in mix, not in amounts, and so must the rules.
    shares = scaling.transform == "share" and len(scaling.shared or scaling.varying) == len(
        scaling.varying
    )
    values = 100 * scaling.shape(sample.rows) if shares else sample.rows[:, scaling.varying]
    names = [customers.features[j] + " share" * shares for j in scaling.varying]
    accuracy = rules.accuracy(values, weights, labels, k)
    metrics = {
        "silhouette": ours.silhouette,
        "least_stability": ours.least_stability,
        "rule_accuracy": accuracy and round(accuracy, 4),
    }

    typical = math.sqrt(
        math.fsum(assigned.distance[kept] ** 2 * weights[kept]) / math.fsum(weights[kept])
    )
    with scratch("evaluate") as spill:
        counted = census.take(customers, model, typical, spill)
    evidence = {
        "sampled": None if sample.whole else len(weights),
        "means": [sums.means(place) for place in range(k)],
        "stabilities": ours.stabilities,
        "verdicts": verdicts,
        "silhouettes": ours.silhouettes,
        "by_k": by_k,
        "rules": rules.described(values, weights, labels, k, names, "%" * shares),
        "plane": views.plane(fitted.rows, fitted.weights, ours.labels, centres),
        "boxes": views.boxes(sample.rows, weights, labels, k),
        "splits": views.splits([found.labels for found in judged[: len(curve)]], fitted.weights),
        "negative": bool(sample.rows.min() < 0),
    }
    write_json(paths.EVIDENCE, metrics | evidence | counted)

    header = ["segment", "name", "stability", "verdict", "silhouette"]
    lines = [
        [
            model.numbers[p],
            model.names[p],
            ours.stabilities[p],
            verdicts[p],
            ours.silhouettes[p],
        ]
        for p in model.order
    ]
    write_json(paths.METRICS / "quality.json", metrics)
    write_csv(paths.METRICS / "quality.csv", header, lines)
    write_csv(
        paths.METRICS / "choice.csv",
        ["k", "sse", "silhouette", "least_stability", "smallest"],
        by_k,
    )

    print(
        table(
            header,
            [
                [
                    "" if cell is None else f"{cell:.2f}" if isinstance(cell, float) else cell
                    for cell in line
                ]
                for line in lines
            ],
        )
    )
    if accuracy is not None:
        print(f"Rules by hand place {percent(accuracy)} of unseen customers rightly.")
