"""After a pin, new data keeps the borders."""

import re
import shutil
from pathlib import Path

import naive
import numpy as np
import pandas as pd
import pytest
from samples import invoices
from support import DATA, FEATURES, FIVE, paths, wholesale

from elbowroom import KMeans
from elbowroom.errors import UserError
from elbowroom.project import params
from elbowroom.records import to_plain
from elbowroom.storage import read_json, write_json

ALL = [*FIVE, "advise", "evaluate", "report"]


@pytest.fixture
def pinned(project):
    """Wholesale, with a pin that an earlier version made."""
    shutil.copytree(DATA / "format-1", paths.baseline)
    return project.use(wholesale(ids=True), id="Customer").set(elbow={"k_max": 1})


def changed(table, **factors):
    return table.assign(**{name: table[name] * factor for name, factor in factors.items()})


def page():
    return paths.report.read_text("utf-8")


def test_the_same_data_changes_nothing(pinned):
    kept = pinned.run(*ALL).json("fit")
    assert kept["baseline"] == {"changed_share": 0, "refit_gain": 0, "new": 0, "vanished": 0}
    assert "Nothing has changed" in page() and "Who went where" not in page()
    assert pinned.set(refresh="refit").run().json("fit") == kept


def test_customers_are_placed_as_score_does_and_the_gain_is_measured(pinned, capsys):
    table = changed(wholesale(ids=True), Milk=2.5, Frozen=0.4)
    table.to_csv("next.csv", index=False)
    pinned.run().shell("elbowroom", "score", "next.csv", "-o", "scored.csv")
    scored = pinned.assignments("scored.csv")
    fit = pinned.use(table).run(*ALL).json("fit")
    assert pinned.assignments().segment.equals(scored.segment)
    assert fit["sse"] == pytest.approx((scored.distance**2).sum(), rel=1e-5)

    rows = table[FEATURES] / wholesale()[FEATURES].std(ddof=0)
    gain = 1 - KMeans(5).fit(rows).inertia_ / fit["sse"]
    assert fit["baseline"]["refit_gain"] == pytest.approx(gain, abs=1e-5)
    said = f"A refit is due. A fresh fit would save {gain:.1%} of the SSE."
    assert said in capsys.readouterr().out and said in page()


def test_a_segment_may_be_empty_and_keeps_its_number(pinned):
    segments = pinned.run().assignments().segment.to_numpy()
    pinned.use(wholesale(ids=True)[segments < 3]).run(*ALL)
    assert pinned.csv("segments")["size"].tolist() == [*np.bincount(segments)[:3], 0, 0]


def test_a_change_of_units_stops_the_run(pinned):
    with pytest.raises(UserError, match="other units.*'Milk': the median is 100 times"):
        pinned.use(changed(wholesale(ids=True), Milk=100)).run()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"k": 4}, "k"),
        ({"standardise": {"transform": "log1p"}}, "standardise"),
        ({"standardise": {"set_aside": 0.02}}, "standardise"),
        ({"data": {"features": FEATURES[1:]}}, "data.features"),
    ],
)
def test_a_parameter_that_defines_the_model_fits_afresh(pinned, capsys, changes, cause):
    sse = pinned.set(**changes).run().json("fit")["sse"]
    assert f"drawn anew, since {cause} changed" in capsys.readouterr().out
    shutil.rmtree(paths.baseline)
    assert pinned.run().json("fit")["sse"] == sse


def test_a_refit_shows_growth_apart_from_the_redrawing(pinned, capsys):
    before = pinned.run().assignments().segment
    after = pinned.use(wholesale(ids=True)[20:]).set(k=2).run(*ALL).assignments().segment
    growth, redrawing = (
        list(map(int, re.findall(rf'data-heading="{name}">([+-]\d+)', page())))
        for name in ("Growth", "Redrawing")
    )
    assert sorted(growth) == sorted(-np.bincount(before[:20], minlength=5))
    assert sum(redrawing) == 0 and any(redrawing)
    [heir] = set(after[before[20:] == 3])
    assert f"Segment 3 has merged into {heir}" in capsys.readouterr().out


@pytest.mark.slow
def test_a_month_is_a_file_a_run_and_a_pin(repository):
    names = {"Who": "Customer", "No": "Order", "Price": "Amount"}
    lines = invoices(4000).rename(columns=names)
    lines["Date"] = lines.Date.dt.normalize()
    folder = Path("data/raw/orders")
    folder.mkdir()

    def add(months):
        for month in months:
            lines[lines.Date.dt.month == month].to_csv(folder / f"{month:02}.csv", index=False)

    def spent(first, last):
        return lines[lines.Date.between(first, last)].groupby("Customer").Amount.sum()

    add(range(1, 8))
    reading = {"amount": ["Amount"], "date": "Date", "invoice": "Order", "days": 180}
    data = {"id": "Customer", "features": [], "describe": [], "lines": reading}
    repository.use(None, str(folder), **data).set(
        k=3, elbow={"k_max": 1}, standardise={"transform": "auto"}
    )
    repository.shell("dvc", "repro", "fit")
    repository.shell("elbowroom", "pin", "--name", "0=Regulars")
    model = naive.Model(paths.model)
    add([8])
    assert "The pinned borders were kept" in repository.shell("dvc", "repro", "report")
    expected = model.place(naive.rfm(lines, "2026-08-31", 180))
    assert repository.assignments().segment.sort_index().equals(expected)
    assert "What changed from 31 Jul 2026 to 31 Aug 2026" in page()

    for options, starts in ([], ("07-01", "08-01")), (["--days", "10"], ("08-12", "08-22")):
        said = repository.shell("elbowroom", "moves", "--at-risk", *options, "-o", "risk.csv")
        first, middle = (pd.Timestamp(f"2026-{day}") for day in starts)
        before, after = spent(first, middle - pd.Timedelta(days=1)), spent(middle, "2026-08-31")
        before, after = before.align(after, fill_value=0)
        lost = (before - after)[after <= 0.75 * before].sort_values(ascending=False)
        gained = (after - before)[before <= 0.75 * after]
        listed = pd.read_csv("risk.csv", index_col="id").value_lost
        assert listed.to_dict() == pytest.approx(lost.to_dict())
        assert listed.is_monotonic_decreasing
        assert (
            f"while {len(gained)} began buying or rose as steeply, and gained {gained.sum():,.0f}"
            in said
        )

    outlook = pd.read_csv(paths.outlook)
    then = model.place(naive.rfm(lines, outlook.as_of[0], 180))
    assert outlook.customers.tolist() == then.value_counts().sort_index().tolist()

    add([10])
    assert "no lines from 2026-09-01 to 2026-09-30" in repository.shell("dvc", "repro", "load")
    lines.loc[lines.Date.dt.month > 7, "Amount"] *= 100
    add([8, 9, 10])
    assert "a typical buyer spent" in repository.shell("dvc", "repro", "fit", ok=False)


@pytest.mark.slow
def test_values_under_two_definitions_are_not_compared(repository):
    repository.use(wholesale(ids=True), id="Customer", value=FEATURES).set(elbow={"k_max": 1})
    repository.shell("dvc", "repro", "fit")
    repository.shell("elbowroom", "pin")
    repository.set(data={"value": ["Milk"]}).run(*ALL)
    assert "not comparable" in page()
    assert "Value before" not in page() and "fell by a quarter" not in page()


def test_a_segment_without_a_name_keeps_its_label_until_its_borders_or_titles_change(pinned):
    index = read_json(paths.baseline / "baseline.json")
    pinned.run()
    drafts = {"labels": {"1": "As pinned"}, "params": to_plain(params.read(paths.params))}
    write_json(paths.baseline / "baseline.json", index | drafts)
    assert pinned.run().csv("segments").label[1] == "As pinned"
    assert pinned.set(refresh="refit").run().csv("segments").label[1] != "As pinned"
    pinned.set(refresh="keep", data={"titles": {"Milk": "Dairy"}})
    assert pinned.run().csv("segments").label[1] != "As pinned"


def test_a_run_clears_what_a_stopped_pin_has_left(pinned):
    before = sorted(paths.baseline.rglob("*"))
    (paths.baseline / "pin-0123").mkdir()
    (paths.baseline / "pin-0123/model.json").write_text("{")
    (paths.baseline / "pending-0123.dvc").write_text("outs: []")
    pinned.run("load")
    assert sorted(paths.baseline.rglob("*")) == before
