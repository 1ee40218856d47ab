"""Invoice lines."""

import pytest
from samples import LINES, LINES_DATA, LINES_TEXT, invoices

from elbowroom.errors import UserError


def test_worked_example(project):
    assert project.load(LINES_TEXT, **LINES_DATA).to_dict("index") == {
        "B": {"Drink": 0, "Food": 10, "recency": 23, "frequency": 2, "monetary": 10},
        "A": {"Drink": 18, "Food": 0, "recency": 4, "frequency": 1, "monetary": 18},
    }
    assert project.left_out == {"no customer": 1}
    by_days = project.load(
        LINES_TEXT, **LINES_DATA | {"lines": LINES | {"invoice": None}, "features": ["Frequency"]}
    )
    assert by_days.to_dict() == {"Frequency": {"B": 1, "A": 1}}


@pytest.mark.parametrize("name", ["l.csv", "l.xlsx", "l.parquet"])
def test_equals_pandas(project, name):
    lines = invoices(2000)
    found = project.load(lines, name, **LINES_DATA).sort_index()
    lines = lines.assign(amount=lines.Qty * lines.Price, day=lines.Date.dt.normalize())
    by, visits = lines.groupby("Who"), lines[lines.amount >= 0].groupby("Who")
    expected = lines.pivot_table("amount", "Who", "Dept", "sum", fill_value=0).assign(
        recency=(lines.day.max() - visits.day.max()).dt.days,
        frequency=visits.No.nunique(),
        monetary=by.amount.sum(),
    )
    assert found.to_numpy() == pytest.approx(expected[found.columns].to_numpy())


def test_small_categories_fold_unless_named(project):
    lines = invoices(2000)
    lines.loc[:29, "Dept"] = [f"Rare {i}" for i in range(30)]
    found = project.load(lines, **LINES_DATA)
    assert sorted(found.columns[:4]) == ["Drink", "Food", "Home", "Other"]
    assert found.iloc[:, :4].sum(axis=1).tolist() == pytest.approx(found.monetary.tolist())
    named = project.load(lines, **LINES_DATA | {"features": ["Rare 3", "Food"]})
    assert named["Rare 3"].sum() == pytest.approx(lines.Qty[3] * lines.Price[3])


def test_order_of_lines_changes_no_byte(project):
    lines = invoices(5000)
    first = (
        project.use(lines, describe=["Dept"], **LINES_DATA).set(elbow={"k_max": 5}).run().results()
    )
    assert project.use(lines.sample(frac=1, random_state=0)).run().results() == first


def test_day_or_month_first_must_be_settled(project):
    text = LINES_TEXT.replace("13/01", "12/01")
    with pytest.raises(UserError, match="row 2, column 'Date'.*data.day_first"):
        project.load(text, **LINES_DATA)
    assert project.load(text, day_first=True).recency.tolist() == [24, 4]
    assert project.load(text, day_first=False).recency.tolist() == [0, 333]


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ("02/14/2026", "row 5.*day first"),
        ("soon", "row 5.*not a date"),
        ("", "row 5, column 'Date': the cell is empty"),
    ],
)
def test_bad_dates(project, wrong, message):
    with pytest.raises(UserError, match=message):
        project.load(LINES_TEXT.replace("01/02/2026", wrong), **LINES_DATA)
