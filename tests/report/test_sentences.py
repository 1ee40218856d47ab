"""The sentences, signs and intervals that users read, against pandas and SciPy."""

import re

import numpy as np
import pandas as pd
import pytest
from pages import Page, figure, report
from samples import orders
from scipy.stats import binomtest
from support import FEATURES, FIVE, paths, wholesale

import elbowroom

QUICK = {"k": 2, "k_max": 2, "quiet": True}


@pytest.mark.parametrize(
    ("name", "low", "high"),
    [
        ("Recency", "recent", "less recent"),
        ("Frequency", "occasional", "frequent"),
        ("Age", "younger", "older"),
    ],
)
def test_a_label_names_the_right_end_of_its_feature(name, low, high):
    table = pd.DataFrame({name: np.r_[20 + np.arange(200) % 9, 70 + np.arange(100) % 9]})
    found = elbowroom.segment(table, features=[name], **QUICK).segments
    assert found.label.str.lower().tolist() == [low, high]


def test_a_survey_is_labelled_by_its_leanings_and_pure_chance_is_called_slight(tmp_path):
    rng = np.random.default_rng(0)
    chance, usual = rng.integers(6, size=(2, 900, 40))
    leaning = np.where(rng.random(chance.shape) < 0.3, usual[np.arange(900) % 3], chance)
    tables = (pd.DataFrame(np.array(list("abcdef"))[each]) for each in (leaning, chance))
    groups, none = (elbowroom.segment(each.add_prefix("Q"), **QUICK | {"k": 3}) for each in tables)
    assert groups.segments.label.str.contains(": often ").all()
    assert "account for only" in report(none, tmp_path).part("overview").text


def test_what_came_next_has_the_textbooks_intervals():
    lines = orders(count=700, customers=300)
    outlook = elbowroom.segment(lines, **QUICK | {"k": 1}).outlook.iloc[0]
    later = lines.Date > outlook.as_of
    spent = lines[later].groupby("Customer").Amount.sum()
    spent = spent.reindex(lines.Customer[~later].unique(), fill_value=0)
    wilson = binomtest((spent > 0).sum(), len(spent)).proportion_ci(method="wilson")
    assert [outlook.came_back_low, outlook.came_back_high] == pytest.approx(wilson, abs=1e-4)
    reach = 1.96 * spent.sem() * np.array([-1, 1])
    assert [outlook.spent_low, outlook.spent_high] == pytest.approx(spent.mean() + reach)


def test_shading_and_a_minus_are_on_the_right_side(tmp_path):
    amounts = np.r_[-50 - np.arange(100) % 9, np.arange(120) % 9 + 1, 900 + np.arange(90) % 9]
    table = pd.DataFrame({"Spend": [f"£{amount}" for amount in amounts]})
    page = report(elbowroom.segment(table, **QUICK | {"k": 3}), tmp_path).part("features")
    cells = re.findall(r'<td class="(\w+)">([^<]+)', page.markup)
    assert {("above", "£904"), ("below", "-£54")} <= set(cells)


def test_the_variance_explained_and_the_smallest_segment(project, capsys):
    project.set(elbow={"k_max": 5}).run(*FIVE, "advise")
    said, curve = capsys.readouterr().out, project.csv("elbow").sse
    assert project.json("fit")["explained"] == pytest.approx(1 - curve[4] / curve[0], abs=1e-6)
    assert f"{1 - curve[4] / curve[0]:.1%} of the variance" in said
    found = elbowroom.segment(wholesale(), k_max=4, quiet=True)
    assert f"the smallest has {found.segments.share.min():.1%}" in repr(found)


def test_the_reconciliation_adds_up_with_refunds(project, capsys):
    project.adopt(
        "Customer,Date,Type,Amount\nA,2026-01-01,Sale,50\nA,2026-01-21,Refund,4\nB,2026-01-11,Sale,5\n"
    )
    said = [line.split() for line in capsys.readouterr().out.splitlines()]
    for line in "read 3 59.00", "taken off: refunds 8.00", "counted 3 51.00":
        assert line.split() in said


@pytest.mark.slow
def test_a_refresh_gives_the_value_before_the_value_at_risk_and_each_moves_cause(repository):
    table = wholesale(ids=True)
    repository.use(table, id="Customer", value=FEATURES).set(k=3, elbow={"k_max": 1})
    repository.shell("bash", "-euc", "dvc repro fit; elbowroom pin")
    later = table[40:].copy()
    later.loc[40:79, FEATURES] //= 2
    repository.use(later, value=FEATURES).set(refresh="refit").shell("dvc", "repro")
    before, after = (own.set_index("Customer")[FEATURES].sum(axis=1) for own in (table, later))
    lost = before.sub(after, fill_value=0)[:80]
    said = Page(paths.report.read_text("utf-8")).part("change").text
    assert f"value is {after.sum():,}, against {before.sum():,} before" in said
    assert figure(said.partition("and lost")[2]) == lost.sum() and "80 customers" in said

    repository.shell("elbowroom", "moves", "-o", "moves.csv")
    moved = pd.read_csv("moves.csv").dropna(subset=["before", "after"])
    unchanged = moved.value_before == moved.value_after
    assert set(moved.cause[unchanged]) == {"refit"} and "behaviour" in set(moved.cause[~unchanged])
