"""Segments that an outcome guides, and the measure of how well they foretell it."""

import re
import sqlite3
from fractions import Fraction

import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score
from support import FIVE, paths

import elbowroom
from elbowroom.errors import UserError
from elbowroom.outcome import ridge
from elbowroom.outcome.measuring import auc

QUICK = {"k": 4, "k_max": 1, "n_init": 2, "quiet": True}
ALL = [*FIVE, "advise", "evaluate", "report"]


def churners(n=1500, seed=0):
    """Only the plan and a middling age matter; the other columns are louder."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.lognormal(4, 1, (n, 4)).round(2)).add_prefix("Noise ")
    table.insert(0, "Customer", [f"C{i}" for i in range(n)])
    table = table.assign(Plan=rng.choice(["Monthly", "Yearly"], n), Age=rng.integers(18, 80, n))
    risk = np.where(table.Plan == "Monthly", 0.3, 0.02) + np.where(
        table.Age.between(35, 50), 0.5, 0
    )
    return table.assign(Churn=np.where(rng.random(n) < risk, "Yes", "No"))


def unseen_auc(found):
    other = churners(6000, seed=1)
    placed = found.score(other.drop(columns="Churn"))
    return roc_auc_score(other.Churn == "Yes", found.segments.outcome[placed.segment])


@pytest.fixture(scope="module")
def guided():
    return elbowroom.segment(churners(), outcome="Churn", **QUICK)


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 4)), min_size=2))
def test_auc_is_scikit_learns(pairs):
    outcomes, scores = np.array(pairs, float).T
    expected = roc_auc_score(outcomes, scores) if np.ptp(outcomes) else 0.5
    assert auc(outcomes, scores) == pytest.approx(expected)


@given(st.integers(1, 30), st.integers(0, 99))
def test_the_solve_is_numpys(size, seed):
    rows = np.random.default_rng(seed).normal(size=(size, size + 1))
    matrix, right = rows @ rows.T + np.eye(size), rows[:, 0]
    assert ridge.solve(matrix, right) == pytest.approx(np.linalg.solve(matrix, right))


def test_the_guide_foretells_better_and_the_reported_figure_holds_for_others(guided):
    plain = elbowroom.segment(churners(), outcome="Churn", guide=False, **QUICK)
    assert unseen_auc(guided) > 0.8 > 0.7 > unseen_auc(plain)
    for found in guided, plain:
        assert found.usefulness["auc"] == pytest.approx(unseen_auc(found), abs=0.06)
    assert guided.usefulness["auc_baseline"] > 0.75 and guided.usefulness["r2"] is None


def test_the_page_ranks_the_segments_by_their_true_rates(guided, tmp_path):
    churned = (churners().Churn == "Yes").groupby(guided.assignments.segment)
    assert guided.segments.outcome.tolist() == pytest.approx(churned.mean().tolist(), abs=1e-6)
    guided.report(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text("utf-8")
    rates = re.findall(r'data-heading="Churn"><b>(.*?)</b>', page)
    assert rates == [f"{rate:.1%}" for rate in churned.mean().sort_values(ascending=False)]
    top = churned.mean().idxmax()
    reach = churned.size()[top] / 1500, churned.sum()[top] / churned.sum().sum()
    assert f"segment {top} reaches {reach[0]:.0%} of the customers and {reach[1]:.0%} of" in page
    assert re.search(r"What counts most: &#39;Age&#39; \(\d+%\), &#39;Plan&#39;", page)


def test_score_expects_what_happens_and_the_sql_agrees(guided):
    other = churners(3000, seed=2)
    table = other.drop(columns="Churn")
    scored = guided.score(table, full=True)
    happened = (other.Churn == "Yes").groupby(pd.qcut(scored.expected.rank(method="first"), 3))
    assert happened.transform("mean").sub(scored.expected).abs().mean() < 0.1
    with sqlite3.connect(":memory:") as db:
        table.to_sql("t", db, index=False)
        by_sqlite = pd.read_sql(guided.to_sql("t", dialect="sqlite"), db)
    by_duckdb = duckdb.from_df(table).query("t", guided.to_sql("t", dialect="duckdb")).df()
    for found in by_sqlite, by_duckdb:
        assert found.set_index("Customer").segment[table.Customer].tolist() == list(scored.segment)


def test_the_order_of_rows_has_no_say(guided):
    shuffled = churners().sample(frac=1, random_state=0, ignore_index=True)
    found = elbowroom.segment(shuffled, outcome="Churn", **QUICK)
    assert found._run.model == guided._run.model and found.usefulness == guided.usefulness


def test_any_spelling_of_the_outcome_gives_the_same_segments(guided):
    table = churners()
    status = table.Churn.map({"Yes": "Gone", "No": "Active"})
    for column, outcome in (table.Churn == "Yes", "Churn"), (status, {"churn": "gone"}):
        found = elbowroom.segment(table.assign(Churn=column), outcome=outcome, **QUICK)
        assert found.assignments.equals(guided.assignments)
    with pytest.raises(UserError, match="Name the levels that count as yes"):
        elbowroom.segment(table.assign(Churn=status), outcome="Churn", **QUICK)


def test_unknown_outcomes_teach_nothing_and_too_few_are_refused():
    table = churners()
    found = elbowroom.segment(table.assign(Churn=table.Churn[:800]), outcome="Churn", **QUICK)
    known = (table.Churn[:800] == "Yes").groupby(found.assignments.segment).mean()
    assert len(found.assignments) == 1500
    assert found.segments.outcome.tolist() == pytest.approx(known.tolist(), abs=1e-6)
    with pytest.raises(UserError, match="known for 60 customers, and 100 are needed"):
        elbowroom.segment(table.assign(Churn=table.Churn[:60]), outcome="Churn", **QUICK)


def test_columns_that_give_the_outcome_away_are_left_out_and_named(guided, capsys):
    table, rng = churners(), np.random.default_rng(0)
    gone = table.Churn == "Yes"
    reasons = pd.Series(rng.choice(["Price", "Moved"], 1500)).where(gone)
    table = table.assign(Reason=reasons, Risk=np.where(gone, 0.9, 0) + rng.random(1500) / 10)
    found = elbowroom.segment(table, outcome="Churn", **QUICK | {"quiet": False})
    assert "giving the outcome away: 'Reason' and 'Risk'" in capsys.readouterr().out
    assert found.assignments.equals(guided.assignments)


def test_a_reason_that_most_leavers_have_gives_it_away():
    table, rng = churners(), np.random.default_rng(0)
    reasons = pd.Series(rng.choice(["Price", "Moved"], 1500)).where(
        (table.Churn == "Yes") & (rng.random(1500) < 0.7)
    )
    with pytest.warns(UserWarning, match="giving the outcome away: 'Reason'"):
        elbowroom.segment(table.assign(Reason=reasons), outcome="Churn", **QUICK)


@pytest.mark.parametrize(
    ("spelling", "outcome", "message"),
    [
        ({"Yes": 2, "No": 1}, "Churn", "holds only 1 and 2"),
        ({"Yes": 1}, "Churn", "an empty one is unknown"),
        ({"Yes": "Gone", "No": "Here"}, {"Churn": ["Gone", "Lfet"]}, "no row has 'Lfet'"),
    ],
)
def test_an_unclear_outcome_is_refused(spelling, outcome, message):
    table = churners()
    with pytest.raises(UserError, match=message):
        elbowroom.segment(table.assign(Churn=table.Churn.map(spelling)), outcome=outcome, **QUICK)


@pytest.mark.slow
def test_after_a_pin_old_or_chance_outcomes_are_called_so(repository):
    table = churners()
    repository.use(table, id="Customer", features=["Plan", "Age"], describe=[], outcome="Churn")
    repository.set(k=3, n_init=1, elbow={"k_max": 1}).shell(
        "bash", "-euc", "dvc repro fit; elbowroom pin"
    )
    repository.use(table.assign(Churn=None)).run(*ALL)
    assert "outcomes are those at the pin" in paths.report.read_text("utf-8")
    repository.use(table.assign(Churn=table.Churn[::-1].to_numpy())).run(*ALL)
    assert "do not differ in the outcome beyond chance" in paths.report.read_text("utf-8")


def test_chance_is_called_chance():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(600, 40))).add_prefix("x")
    with pytest.warns(UserWarning, match="Nothing foretells the outcome beyond chance"):
        found = elbowroom.segment(table.assign(y=rng.random(600) < 0.3), outcome="y", **QUICK)
    assert found.usefulness["auc"] == pytest.approx(0.5, abs=0.06)
    assert found.assignments.equals(elbowroom.segment(table, **QUICK).assignments)


def test_a_number_in_a_project_is_rounded_in_git_and_the_smallest_good_k_is_advised(project):
    table, rng = churners(), np.random.default_rng(0)
    table["Spend"] = np.where(table.Plan == "Monthly", 100, 500) + rng.normal(0, 150, 1500)
    project.use(table, id="Customer", features=["Plan", "Age"], describe=[], outcome="Spend")
    project.set(k=2, n_init=2, elbow={"k_max": 5}).run(*ALL)
    assert project.json("outcome")["r2"] == pytest.approx(200**2 / (200**2 + 150**2), abs=0.03)
    assert project.json("outcome")["auc"] is None and project.json("advice")["recommended_k"] == 3
    exact = table.Spend.groupby(project.assignments().segment.to_numpy()).mean()
    assert pd.read_csv(paths.segments).outcome.tolist() == pytest.approx(exact.tolist())
    step = Fraction(10)  # the standard error is about 5.5
    assert project.csv("segments").outcome.tolist() == [round(m / step) * step for m in exact]


def test_lines_are_always_measured_and_can_be_guided():
    rng = np.random.default_rng(0)
    buyers = rng.choice(600, 9000, p=(weights := rng.lognormal(0, 1, 600)) / weights.sum())
    days = pd.Timestamp("2025-01-01") + pd.to_timedelta(rng.integers(400, size=9000), "D")
    amounts = rng.lognormal(3, 0.5, 9000).round(2)
    lines = pd.DataFrame({"Customer": [f"C{b}" for b in buyers], "Date": days, "Amount": amounts})
    plain = elbowroom.segment(lines, **QUICK)
    found = elbowroom.segment(lines, outcome="next_spend", **QUICK)
    assert None not in plain.usefulness.values()
    assert found.usefulness["r2"] > max(plain.usefulness["r2"], found.usefulness["r2_baseline"])
    assert found.params["data"]["lines"]["days"] == 400 - 90
    query = found.to_sql("t", dialect="duckdb")
    placed = duckdb.from_df(lines).query("t", query).df().set_index("Customer").segment
    assert placed[found.assignments.id].tolist() == found.assignments.segment.tolist()
    with pytest.raises(UserError, match="at least 90 days"):
        elbowroom.segment(lines[lines.Date < "2025-03-01"], outcome="came_back", **QUICK)
