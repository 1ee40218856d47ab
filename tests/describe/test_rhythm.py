"""The words for segments of buyers must be true of their days."""

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

import elbowroom


def business(gap, seed):
    """Customers who buy about every `gap` days, until some of them stop."""
    rng, days, lines = np.random.default_rng(seed), max(8 * gap, 120), []
    for customer in range(200):
        end = days if rng.random() < 0.6 else rng.uniform(0, days)
        visits = rng.uniform(0, end, 1 + rng.poisson(end / gap * rng.lognormal(0, 0.6)))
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
    for segment, label in enumerate(found.segments.label):
        words, (ago, visits, _) = set(label.lower().split(", ")), typical.loc[segment]
        if words & {"lapsed", "long lapsed"}:
            assert ago >= max(60, 1.5 * gap), label
        if words & {"champions", "loyal", "recent", "very recent"}:
            assert ago <= max(14, 1.5 * gap), label
        if words & {"champions", "loyal", "frequent", "very frequent"}:
            assert visits >= 3, label
        assert "one-time" not in words or visits == 1
        assert "slipping" not in words or ago >= max(30, gap)
        assert "champions" not in words or spent.idxmax() == segment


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
