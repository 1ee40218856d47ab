"""The words for segments of buyers must be true of their days."""

from dataclasses import replace

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st
from pages import report

import elbowroom
from elbowroom.describe.rhythm import Habits


def business(gap, seed):
    """Customers who buy about every `gap` days, until some of them stop. Some come late."""
    rng, days, lines = np.random.default_rng(seed), max(8 * gap, 120), []
    for customer in range(200):
        end = days if rng.random() < 0.6 else rng.uniform(0, days)
        first = 0.9 * days if customer < 50 and end == days else 0
        count = 1 + rng.poisson((end - first) / gap * rng.lognormal(0, 0.6))
        visits = rng.uniform(first, end, count)
        lines += [(f"C{customer}", int(day), rng.lognormal(3, 0.5)) for day in visits]
    found = pd.DataFrame(lines, columns=["Customer", "Date", "Amount"]).round(2)
    return found.assign(Date=pd.Timestamp("2016-01-01") + pd.to_timedelta(found.Date, "D"))


@settings(max_examples=8, deadline=None)
@given(st.sampled_from([2, 30, 365]), st.integers(0, 99), st.integers(3, 7))
def test_no_label_is_contradicted_by_its_segment(gap, seed, k):
    lines = business(gap, seed)
    reading = {"id": "Customer", "lines": {"amount": "Amount", "date": "Date"}}
    found = elbowroom.segment(lines, k=k, k_max=1, n_init=1, quiet=True, **reading)
    own = lines.groupby("Customer")
    days_ago = (lines.Date.max() - own.Date.max()).dt.days
    table = pd.DataFrame({"ago": days_ago, "visits": own.Date.nunique(), "spent": own.Amount.sum()})
    segments = table.groupby(found.assignments.set_index("id").segment)
    typical, spent = segments.median(), segments.spent.mean()
    since = (lines.Date.max() - own.Date.min()).dt.days.groupby(segments.keys).median()
    came_back = found.outlook.set_index("segment").came_back
    for segment, label in enumerate(found.segments.label):
        words, (ago, visits, _) = set(label.lower().split(", ")), typical.loc[segment]
        if words & {"lapsed", "long lapsed"}:
            assert ago >= max(60, 1.5 * gap), label
        if words & {"champions", "loyal", "recent", "very recent"}:
            assert ago <= max(14, 1.5 * gap), label
        if words & {"champions", "loyal", "frequent", "very frequent"}:
            assert visits >= 3, label
        assert "new" not in words or since[segment] <= 180
        assert "lapsed" not in words or came_back.get(segment, 0) < 0.5, label
        assert "one-time" not in words or visits == 1
        assert "slipping" not in words or ago >= max(30, gap)
        assert "champions" not in words or spent.idxmax() == segment


def test_newcomers_are_new_and_the_page_says_whom_to_act_on(tmp_path):
    lines = business(30, 0)
    first = pd.DataFrame({"Customer": [f"N{i}" for i in range(80)], "Amount": 5.0})
    lines = pd.concat([lines, first.assign(Date=lines.Date.max())])
    reading = {"id": "Customer", "lines": {"amount": "Amount", "date": "Date"}}
    found = elbowroom.segment(lines, k=4, k_max=1, quiet=True, **reading)
    segments = found.assignments.set_index("id").segment
    assert found.segments.label[segments["N0"]] == "New"
    came_back = found.outlook.set_index("segment").came_back
    assert came_back.min() < 0.15  # and those are gone
    wavering = came_back[came_back.between(0.15, 0.8)]
    value = lines.groupby(lines.Customer.map(segments)).Amount.sum()
    weakest = (value * wavering * (1 - wavering)).idxmax()
    away = 1 - came_back[weakest]
    said = report(found, tmp_path).part("finding").text
    assert f"Look first at segment {weakest}," in said and f"{away:.1%} of such customers" in said


def test_in_one_days_lines_nobody_is_new():
    lines = business(30, 0).assign(Date=pd.Timestamp("2026-01-05"))
    reading = {"id": "Customer", "lines": {"amount": "Amount", "date": "Date"}}
    found = elbowroom.segment(lines, k=2, k_max=1, quiet=True, **reading)
    assert not found.segments.label.str.contains("New").any()


def test_those_who_come_back_are_not_lapsed():
    away = Habits(
        days_ago=200, purchases=4, once=0, new=0, gap=20, came_back=0.2, all_came_back=0.8
    )
    names = [replace(away, came_back=share).name(False) for share in (0.2, 0.6, 0.9)]
    assert names == ["lapsed", "slipping", None]


def test_a_recency_score_is_not_taken_for_days(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(1, 6, (300, 2)), columns=["Recency", "Frequency"])
    found = elbowroom.segment(table, features=list(table), k=4, k_max=1, quiet=True)
    page = found.report(tmp_path / "page.html").read_text("utf-8")
    assert "recency" in " ".join(found.segments.label).lower()
    assert "days ago" not in page and "lapsed" not in page.lower()


def test_minor_amounts_count_as_value_and_rare_flags_name_nobody():
    rng = np.random.default_rng(0)
    size = rng.lognormal(0, 1.2, 600)
    table = pd.DataFrame({"MntWines": 200 * size, "MntFruits": 5 * size * rng.lognormal(size=600)})
    table = table.round().astype(int).assign(Complained=(rng.random(600) < 0.02).astype(int))
    found = elbowroom.segment(table, features=list(table), k=3, k_max=1, quiet=True)
    assert found.params["data"]["value"] == ["MntWines", "MntFruits"]
    for label, rate in zip(found.segments.label, found.segments.mean_Complained, strict=True):
        assert ("complained" in label.lower()) == (rate > 0.5)
