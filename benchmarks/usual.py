"""What most users do: a made project with its report, the elbow on a small table, a new k."""

import elbowroom
from benchmarks import data
from benchmarks.pipeline import FIVE
from benchmarks.search import compare, theirs
from benchmarks.timing import configure, heading, projects, shell, versus

SMALL = [(440, 6), (2000, 6), (2000, 17), (4000, 6), (4000, 17), (10_000, 6), (10_000, 17)]


def made_projects() -> None:
    heading("work", "ours, s", "against, s", "ratio")
    with projects() as (example, plain):
        for rows, repeats in (3000, 5), (10**6, 1):
            table = plain.parent / f"{rows}.csv"
            data.customers(rows).to_csv(table, index=False)
            shell(table.parent, f"elbowroom init {table.stem} --data {table.name}")()
            configure(plain, data={"path": str(table), "describe": []})
            ours = shell(table.with_suffix(""), "dvc repro --force")
            versus(f"a made project, {rows:,} × 6", repeats, ours, shell(plain, FIVE))
        shell(example, "dvc repro && git add --all")()
        versus(
            "`dvc exp run -S k=4` on the example, against `dvc repro --force`",
            3,
            shell(example, "rm -rf .dvc/cache/runs; dvc exp run -S k=4; git checkout params.yaml"),
            shell(example, "dvc repro --force"),
        )


def small_elbows() -> None:
    heading(
        "elbow, in a warm process", "ours, s", "scikit-learn, s", "ratio", "our SSE against its"
    )
    for rows, width in SMALL:
        X = data.scaled(data.spending(rows, width))
        compare(
            f"spending {rows:,} × {width}",
            3,
            lambda X=X: list(elbowroom.elbow(X).sse.values()),
            lambda X=X: theirs(X, list(range(1, 11))),
        )


def run() -> None:
    made_projects()
    small_elbows()
