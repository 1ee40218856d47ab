"""The same bytes for any threads, row order and CPU."""

import sys

import pytest
from support import FEATURES, OTHER_CPU, paths, spenders, wholesale

from elbowroom.pipeline.steps import STAGES

ALL = f"from elbowroom import cli\nfor name in {list(STAGES)}: assert not cli.main(['stage', name])"


def repeated(n):
    table = spenders(n)
    table.loc[table.index % 5 < 2, FEATURES] = 25.0
    return table


def categories():
    table = spenders(600)
    levels = (table[FEATURES].rank() % 15).astype(int).map("level {}".format)
    return table.assign(**levels)


CASES = {
    "small": (lambda: wholesale(ids=True), {"transform": "none"}),
    "small log1p": (lambda: wholesale(ids=True), {"transform": "log1p", "set_aside": 0.05}),
    "small share": (lambda: repeated(1000), {"transform": "share"}),
    "categories": (categories, {"transform": "auto"}),
    "large": (lambda: repeated(140_000), {"transform": "none", "set_aside": 0.01}),
    "large log1p": (lambda: spenders(70_000), {"transform": "log1p"}),
    "large share": (lambda: spenders(60_000), {"transform": "share"}),
}


@pytest.mark.parametrize(
    "case",
    [pytest.param(case, marks=() if case == "small" else pytest.mark.slow) for case in CASES],
)
def test_same_bytes(project, monkeypatch, case):
    make, standardise = CASES[case]
    table = make()
    project.use(table, id="Customer").set(k=4, elbow={"k_max": 4}, standardise=standardise)

    def every_file():
        return {
            file: file.read_bytes() for file in project.folder.glob("data/**/*") if file.is_file()
        }

    monkeypatch.setenv("ELBOWROOM_THREADS", "1")
    results, files = project.run(*list(STAGES)).results(), every_file()
    segments = project.assignments().sort_index()

    project.shell(sys.executable, "-c", ALL, ELBOWROOM_THREADS="2", **OTHER_CPU)
    assert project.results() == results
    assert [file for file, content in every_file().items() if files[file] != content] == []
    assert project.folder / paths.report in files

    monkeypatch.setenv("ELBOWROOM_THREADS", "7")
    project.use(table.sample(frac=1, random_state=0)).run(*list(STAGES)[:-1])
    assert project.results() == results
    assert project.assignments().sort_index().equals(segments)


@pytest.mark.parametrize("table", [wholesale(), spenders(70_000)], ids=["small", "large"])
def test_a_seed_moves_only_the_starts(project, table):
    before = project.use(table).run().results()
    after = project.set(seed=12).run().results()
    assert {name for name in before if before[name] != after[name]} - {"fit.json"} == {"starts.csv"}
