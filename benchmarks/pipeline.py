"""Whole processes: `dvc repro`, `load` and `score`, beside the plain pipeline."""

import shutil

from benchmarks import data
from benchmarks.timing import configure, heading, projects, shell, versus

FIVE = "dvc repro --force summarise"


def run() -> None:
    heading("work", "ours, s", "plain, s", "ratio")
    with projects() as (ours, plain):

        def both(label: str, repeats: int, command: str, plainly: str = FIVE) -> None:
            versus(label, repeats, shell(ours, command), shell(plain, plainly))

        shell(ours, "dvc repro")()
        both("five stages, Wholesale", 5, FIVE)
        both(
            "the same, first run with compilation", 3, f"NUMBA_CACHE_DIR=$(mktemp -d -p ..) {FIVE}"
        )
        temp = "dvc exp run --temp --force summarise"
        both("the same as `dvc exp run --temp`", 3, temp, temp)
        both("all nine stages against the plain five, Wholesale", 3, "dvc repro --force")

        table, large = data.customers(10**6), ours.parent / "large.csv"
        table.to_csv(large, index=False)
        table.head(10).to_csv(ours.parent / "ten.csv", index=False)
        configure(ours, plain, data={"path": str(large), "describe": []})
        shell(ours, "dvc repro load")()
        both("five stages, 1M rows", 1, FIVE)
        both("all nine stages against the plain five, 1M rows", 1, "dvc repro --force")
        for label, name in ("1M rows", "large.csv"), ("10 rows", "ten.csv"):
            both(
                f"`score`, {label}",
                3,
                f"elbowroom score ../{name} -o out.csv",
                f"python plain.py score ../{name} out.csv",
            )
        both("`load`, 1M rows", 5, "python stage.py load", "python plain.py load")

        swap = str.maketrans(",.", ".,")
        awkward = table.map(lambda value: f"{value:,.2f} €".translate(swap))
        text = "Umsätze 2026\r\n\r\n" + awkward.to_csv(index=False, sep=";", lineterminator="\r\n")
        (ours.parent / "awkward.csv").write_bytes(text.encode("cp1252"))
        shutil.rmtree(ours / "data/interim")
        configure(ours, data={"path": "../awkward.csv", "describe": []})
        both(
            "`load` of `1.234,56 €` in cp1252, against the clean file",
            3,
            "python stage.py load",
            "python plain.py load",
        )
