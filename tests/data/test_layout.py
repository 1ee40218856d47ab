"""Headings, subtotals and footers: a known table written out as a report comes back."""

from random import Random

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st
from support import CASES, FEATURES, paths, spenders, spending, wholesale

from elbowroom.data import layout
from elbowroom.errors import UserError

LABELS = ["Total {}", "{} Total", "Yhteensä {}", "{}", "", "小計"]
FOOTER = {
    "Tutti": np.sum,
    "Keskiarvo": np.mean,
    "Höchstwert": np.max,
    "Min": np.min,
    "Hajonta": lambda values, axis: np.std(values, axis, ddof=1),
    "Mediaani": np.median,
}
SPELLINGS = {
    ",": "{:.2f}".format,
    ";": lambda value: f"{value:,.2f} €".translate(str.maketrans(",.", ".,")),
    "\t": "CHF {:,.2f}".format,
}
TITLES = ["", "Sales by customer\n\n", "Report\nQ1 2026\n"]


def written(rows, separator, title):
    def cell(value):
        return SPELLINGS[separator](value) if isinstance(value, float) else str(value)

    return title + "".join(separator.join(map(cell, row)) + "\n" for row in rows)


def adopted(project, monkeypatch, text, block):
    monkeypatch.setattr("elbowroom.read.delimited.BLOCK", block)
    monkeypatch.setattr("elbowroom.read.sheet.FEW_ROWS", 3)
    return project.adopt(text)


FORMS = {
    "seed": st.integers(0, 10**6),
    "label": st.none() | st.sampled_from(LABELS),
    "headings": st.booleans(),
    "separator": st.sampled_from(list(SPELLINGS)),
    "title": st.sampled_from(TITLES),
    "block": st.sampled_from([600, 1500, 2**22]),
}


@settings(max_examples=40, phases=[Phase.explicit, Phase.generate])
@example(  # the mean passes for an inexact subtotal of the two rows above it
    width=1,
    above=False,
    one_off=False,
    seed=1985,
    label=None,
    title="",
    footer=["Mediaani", "Hajonta", "Keskiarvo"],
    headings=False,
    separator=";",
    block=1500,
)
@given(
    width=st.integers(1, 4),
    above=st.booleans(),
    one_off=st.booleans(),
    footer=st.lists(st.sampled_from(list(FOOTER)), unique=True, max_size=4),
    **FORMS,
)
def test_a_report_of_customers(
    project, monkeypatch, seed, label, headings, separator, title, block, **form
):
    rng, width = Random(seed), form["width"]
    values = spending(rng.randint(40, 90), width, seed)
    ids = [f"K{i}" for i in range(len(values))]
    ids[rng.randrange(len(ids))] = rng.choice(["Total Care", "Mean", "Soma"])
    cuts = sorted(rng.sample(range(3, len(ids) - 2, 3), 5))
    rows = [["Kunde", *FEATURES[:width]]]
    for number, group in enumerate(np.split(np.arange(len(ids)), cuts)):
        members = [[ids[i], *values[i]] for i in group]
        total = values[group].sum(axis=0) * (1.04 if form["one_off"] and number == 2 else 1)
        totals = [] if label is None else [[label.format(f"Area {number}"), *total]]
        if headings:
            rows.append([f"Zone {number}", *[""] * width])
        rows += totals + members if form["above"] else members + totals
    # An extreme or a median may be some customer's own row: then only its place tells.
    names = form["footer"]
    if any((values == FOOTER[name](values, axis=0)).all(axis=1).any() for name in names):
        names = ["Tutti", *names]
    rows += [[name, *FOOTER[name](values, axis=0)] for name in dict.fromkeys(names)]

    table = adopted(project, monkeypatch, written(rows, separator, title), block)
    assert table.index.tolist() == ids and table.to_numpy().tolist() == values.tolist()
    assert len(pd.read_csv(paths.dropped)) == len(rows) - 1 - len(ids)


@settings(max_examples=30)
@given(date_form=st.sampled_from(["%Y-%m-%d", "%d.%m.%y", "%m/%d/%Y", "%d %b %Y"]), **FORMS)
def test_a_ledger_of_lines(
    project, monkeypatch, date_form, seed, label, headings, separator, title, block
):
    rng, expected = Random(seed), {}
    rows = [["Debitor", "Beleg", "Tag", "Wert"]]
    for who in range(1000, 1015):
        amounts = [rng.randint(-500, 20_000) / 100 for _ in range(rng.randint(1, 6))]
        expected[str(who)] = sum(amounts)
        if headings:
            rows.append([f"Firm {who}", "", "", ""])
        for amount in amounts:
            day = pd.Timestamp("2026-01-01") + pd.Timedelta(days=rng.randrange(300))
            spelled = rng.choice([who, f"{who}.0"])
            rows.append([spelled, f"R{len(rows)}", day.strftime(date_form), amount])
        if label is not None:
            rows.append([label.format(who), "", "", sum(amounts)])
    if rng.random() < 0.5:
        rows.append(["Kaikki", "", "", sum(expected.values())])
    table = adopted(project, monkeypatch, written(rows, separator, title), block)
    assert table.monetary.to_dict() == pytest.approx(expected)
    assert "empty cells" not in project.customers.reconciliation.left_out


@pytest.mark.parametrize("width", [1, 2, 5])
@pytest.mark.parametrize("order", ["as drawn", "rising", "falling"])
def test_no_customer_is_dropped_by_chance(width, order):
    rng = np.random.default_rng(width)
    for _ in range(12):
        size = rng.integers(10, 300), width
        for values in (
            rng.poisson(rng.choice([0.3, 2, 9]), size),
            rng.integers(1, 6, size),
            rng.integers(0, 4, size) * 9.99,
            rng.lognormal(5, 2, size).round(2),
            rng.normal(size=size).round(2),
        ):
            if order != "as drawn":
                values = values[values.sum(axis=1).argsort()][:: 1 if order == "rising" else -1]
            marked = np.zeros(len(values), bool)
            assert not layout.summaries(values.astype(float), marked, need_marks=False).any()


def test_subtotals_across_the_blocks_of_a_large_file(project):
    table, pieces = spenders(120_000)[["Customer", *FEATURES]], []
    for name, group in table.groupby(table.index // 6000):
        pieces += [group, pd.DataFrame([group[FEATURES].sum()]).assign(Customer=f"Total {name}")]
    assert len(project.load(pd.concat(pieces), id="Customer")) == len(table)
    assert len(project.customers.parts) > 1


def test_a_typed_source_has_no_totals(project):
    table = pd.read_csv(CASES / "footer_statistics.csv")
    assert len(project.load(table, "t.parquet", id="Customer", features=["Food"])) == 65


def test_a_firm_with_a_totals_name_is_checked_for_bad_cells(project):
    table = wholesale(ids=True).astype({"Milk": object})
    table.loc[7, ["Customer", "Milk"]] = "Total Care", "lots"
    for columns in list(table), ["Customer", "Milk", "Fresh"]:
        with pytest.raises(UserError, match="row 9, column 'Milk': 'lots' is not a number"):
            project.load(
                table[columns], id="Customer", features=["Milk", "Fresh"], missing="median"
            )


def test_a_row_without_figures_is_not_filled_with_medians(project):
    table = wholesale(ids=True)
    table.loc[3, FEATURES] = None
    assert "C0003" not in project.load(table, id="Customer", missing="median").index
    assert paths.dropped.read_text() == "row,reason\n5,no figures\n"


def test_a_total_in_which_most_columns_are_means(project):
    table = wholesale(ids=True)[["Customer", *FEATURES[:3]]]
    total = pd.DataFrame([["Total", table.Fresh.sum(), 123.4, 77]], columns=table.columns)
    assert len(project.adopt(pd.concat([table, total]))) == 440


def test_a_nested_pivot_with_its_totals_on_top(project):
    values, rows = spending(60, 3), [["Row Labels", *FEATURES[:3]]]
    for i, customer in enumerate(values):
        for size, group in (20, "Region"), (5, "City"):
            if i % size == 0:
                rows.append([f"{group} {i}", *values[i : i + size].sum(axis=0)])
        rows.append([f"K{i}", *customer])
    rows.append(["Grand Total", *values.sum(axis=0)])
    assert project.adopt(written(rows, ",", "")).to_numpy().tolist() == values.tolist()
