"""One rule for each kind of cell: training, `score` and the SQL place every customer alike."""

import datetime as dt
import unicodedata

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
import sqlglot
from databases import DIALECTS, agrees, run
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import orders, spent
from support import CASES, spenders, wholesale

import elbowroom
from elbowroom.errors import UserError

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
QUICK = {"k": 4, "k_max": 1, "n_init": 1, "quiet": True}
EMPTIES = [
    None,
    "",
    " ",
    "?",
    "(blank)",
    "(NULL)",
    "undefined",
    "#REF!",
    "#NAME?",
    "n/A",
    "NaN",
    "-",
]
LEVELS = ["İş", "Café crème", "Straße", "Москва", "NA", "7", "o'clock {0}"]
NUMBERS = ["{}", " {} ", "{:,.2f}", "${:,.2f}", "{:.0f}+", "({})", "{}-", "−{}", "{:e}", "<{:.0f}"]
DATES = ["%Y-%m-%d", "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT22:30:00-05:00", "%Y-%m", "%Y/%m/%d", "%Y%m%d"]


def decomposed(text):
    return unicodedata.normalize("NFD", text)


SPELLINGS = [str, str.upper, str.lower, decomposed, " {}\t".format, "{}\xa0".format]


def some(options):
    return st.lists(st.sampled_from(options), min_size=1, max_size=4, unique=True)


@st.composite
def untidy(draw, rows=90):
    """A column of each kind, each in a few spellings and with a few ways to be empty."""
    rng, empties = np.random.default_rng(draw(st.integers(0, 99))), draw(some(EMPTIES))

    def column(values, spell, forms, blanks=empties):
        cells = [spell(forms[rng.integers(len(forms))], value) for value in values]
        return [blanks[rng.integers(len(blanks))] if rng.random() < 0.1 else c for c in cells]

    days = pd.Timestamp("2026-01-01") + pd.to_timedelta(rng.integers(400, size=rows), "D")
    amounts = rng.lognormal(7, 1, rows).round(2)
    return pd.DataFrame(
        {
            " Net  spend": column(amounts, str.format, draw(some(NUMBERS))),
            "Plan": column(rng.choice(LEVELS, rows), lambda f, v: f(str(v)), draw(some(SPELLINGS))),
            "Seen": column(
                days, lambda f, v: v.strftime(f), draw(some(DATES)), [*empties, "9999-12-31"]
            ),
            "Member": rng.random(rows) < 0.4,
        }
    )


def alike(found, table, dialect):
    assert found.score(table)[["id", "segment"]].equals(found.assignments)
    agrees(found, table, dialect)


@pytest.mark.parametrize("dialect", DIALECTS)
@settings(max_examples=12)
@given(untidy())
def test_untidy_customers(dialect, table):
    features = ["net spend", "Plan", "Seen", "Member"]
    table = table.assign(Id=[f"c{i}@example.org" for i in range(len(table))])
    table = pd.concat([table, table[:3]], ignore_index=True)
    found = elbowroom.segment(table, id="Id", features=features, missing="median", **QUICK)
    assert [
        type(field).__name__.lower() for field in found._run.model.fields
    ] == "number category date category".split()
    alike(found, table, dialect)


@pytest.mark.parametrize("dialect", DIALECTS)
@settings(max_examples=12)
@given(untidy(), st.sampled_from(["ann{}@example.org", "Zoë Müller {}", "10{}"]))
def test_untidy_lines(dialect, table, id_):
    respelled = {"ann": [str.upper, str.title], "Zoë": [decomposed], "10{": ["{}.0".format]}
    forms = [str, " {} ".format, *respelled[id_[:3]]]
    ids = [forms[row // 20 % len(forms)](id_.format(row % 20)) for row in table.index]
    table = table.assign(Who=pd.Series(ids).mask(table.index % 17 == 0, "(blank)"))
    lines = {"amount": "net spend", "date": "Seen", "category": "Plan", "skip": {"Member": "true"}}
    found = elbowroom.segment(table, id="Who", lines=lines, features=[], missing="drop", **QUICK)
    assert found.score(table)[["id", "segment"]].equals(found.assignments)
    placed = run(dialect, found.to_sql("customers", dialect), table)

    def numbers(ids):
        return ids.astype(str).str.extract(r"(\d+)")[0]

    assert dict(zip(numbers(placed.Who), placed.segment, strict=True)) == dict(
        zip(numbers(found.assignments.id), found.assignments.segment, strict=True)
    )
    assert len(placed) == len(found.assignments) <= 20


@pytest.mark.parametrize("dialect", DIALECTS)
def test_decimal_commas_as_text_and_as_numbers(dialect, tmp_path):
    table = spenders(200)[["Customer", "Fresh", "Milk"]].assign(
        Milk=lambda t: t.Milk.round() / 1000
    )
    table.to_csv(tmp_path / "t.csv", sep=";", decimal=",", index=False)
    found = elbowroom.segment(tmp_path / "t.csv", **QUICK)
    for stored in table, pd.read_csv(tmp_path / "t.csv", sep=";", dtype=str):
        agrees(found, stored, dialect, found.score(table))


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("form", ["%d.%m.%Y", "%-m/%-d/%y %H:%M", None])
def test_the_sql_reads_dates_as_training_did(dialect, form):
    lines = orders()
    days = (
        lines.Date.dt.strftime(form) if form else (lines.Date - pd.Timestamp("1899-12-30")).dt.days
    )
    alike(elbowroom.segment(lines.assign(Date=days), **QUICK), lines.assign(Date=days), dialect)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_the_sql_places_nobody_in_another_currency_or_with_an_unreadable_date(dialect):
    lines = orders().assign(Currency="EUR", Date=lambda own: own.Date.astype(str))
    found = elbowroom.segment(lines, **QUICK)
    lines.loc[0, "Currency"], lines.loc[9, "Date"], lines.loc[30, "Currency"] = "USD", "1/2/26", "€"
    placed = run(dialect, found.to_sql("customers", dialect), lines)
    assert set(placed.Customer[placed.segment.isna()]) == set(lines.Customer[[0, 9]])


@pytest.mark.parametrize("dialect", DIALECTS)
def test_many_columns_and_many_segments(dialect):
    rng = np.random.default_rng(0)
    wide = pd.DataFrame(rng.choice([f"v{n}" for n in range(26)], (1500, 41))).add_prefix("q")
    found = elbowroom.segment(wide, features=list(wide), **QUICK | {"k": 2, "method": "lloyd"})
    assert len(found._run.model.centres[0]) > 1000
    agrees(found, wide[:40], dialect)
    table = wholesale(ids=True)
    agrees(elbowroom.segment(table, **QUICK | {"k": 130, "method": "lloyd"}), table, dialect)


def test_a_query_that_cannot_fit_is_refused_and_snowflake_gets_its_own_names():
    wide = pd.DataFrame(np.random.default_rng(0).random((30, 400))).add_prefix("x")
    with pytest.raises(UserError, match="characters, and bigquery takes 256,000"):
        elbowroom.segment(wide, features=list(wide), **QUICK).to_sql("t", "bigquery")
    table = wholesale(ids=True).rename(columns={"Customer": "customer_id", "Milk": "milk"})
    query = elbowroom.segment(table, **QUICK).to_sql("t", "snowflake")
    names = {c.name for c in sqlglot.parse_one(query, "snowflake").find_all(sqlglot.exp.Column)}
    assert {"CUSTOMER_ID", "MILK", "Fresh"} <= names and "milk" not in names


@pytest.mark.parametrize("shift", [20, 150, 4000, -150, -4000])
def test_one_mistyped_date_moves_nobody_else(project, shift):
    lines = orders(count=2000, customers=200)
    clean = project.adopt(lines)
    period, end = project.customers.reconciliation.period, lines.Date.iloc[-1 if shift > 0 else 0]
    slip = lines[:1].assign(Date=end + pd.Timedelta(days=shift), Order=1, Customer="Other")
    assert project.adopt(pd.concat([lines, slip])).drop("Other").equals(clean)
    assert project.customers.reconciliation.period == period


@pytest.mark.parametrize(("closed", "reopened"), [(14, 1), (100, 3)])
def test_the_first_days_after_a_holiday_or_a_winter_are_no_strays(project, closed, reopened):
    lines = orders(count=2000, customers=200)
    after = lines.Date > lines.Date.max() - pd.Timedelta(days=reopened)
    lines.loc[after, "Date"] += pd.Timedelta(days=closed)
    project.adopt(lines)
    assert project.customers.reconciliation.period[1] == lines.Date.max().date()


def test_a_slip_strays_in_a_seasonal_shop_too(project):
    lines = orders()
    lines.loc[:400, "Date"] -= pd.Timedelta(days=250)
    slip = lines[-1:].assign(Date=lambda own: own.Date + pd.Timedelta(days=60), Order=1)
    project.adopt(pd.concat([lines, slip]))
    assert project.customers.reconciliation.period[1] == lines.Date.max().date()


def test_placeholder_dates_are_empty_cells(project):
    days = pd.Series(pd.date_range("2025-01-01", periods=440).strftime("%Y-%m-%d"))
    table = wholesale(ids=True)[["Customer", "Milk"]]
    blank = project.adopt(table.assign(Last_order=days.mask(days.index < 60)))
    days[:30], days[30:60] = "1900-01-01", "9999-12-31"
    assert project.adopt(table.assign(Last_order=days)).equals(blank) and "Last_order" in blank


@pytest.mark.parametrize(
    "form", ["%Y-%m", "%b %Y", "%B %Y", "%m/%Y", "%b-%y", "%Y年%m月", "serial"]
)
def test_months_and_day_numbers_are_dates(project, form):
    lines = orders(count=600)[["Customer", "Date", "Amount"]]
    if form == "serial":
        written = (lines.Date - pd.Timestamp("1899-12-30")).dt.days
    else:
        lines["Date"] = lines.Date.dt.to_period("M").dt.start_time
        written = lines.Date.dt.strftime(form)
    table = project.adopt(lines.assign(Date=written).rename(columns={"Date": "Kausi"}))
    last = lines.groupby("Customer").Date.max()
    assert table.recency.to_dict() == (last.max() - last).dt.days.to_dict()


def test_score_keeps_the_day_order_that_training_settled(tmp_path):
    lines = orders()
    found = elbowroom.segment(lines.assign(Date=lines.Date.dt.strftime("%d/%m/%Y")), **QUICK)
    early = lines[lines.Date.dt.day <= 12]
    written = early.assign(Date=early.Date.dt.strftime("%d/%m/%Y"))
    assert found.score(written).equals(found.score(early))


@pytest.mark.parametrize("top", ["3+", "3 or more"])
def test_an_open_top_level_is_an_answer(top):
    table = wholesale(ids=True).assign(Children=np.resize(["0", "1", "0", "2", top], 440))
    found = elbowroom.segment(table, features=["Milk"], describe=["Children"], **QUICK)
    [profile] = found._run.evidence.profiles
    counts = {level.name: sum(level.counts) for level in profile.levels}
    assert counts == {"0": 176, "1": 88, "2": 88, top: 88}
    assert len(elbowroom.segment(table, features=["Children"], **QUICK).assignments) == 440


@pytest.mark.parametrize("formats", [["[$€-407] 0.00", '0.00\\ "€"'], ["£0.00", "_-£* #,##0_-"]])
def test_currencies_in_a_workbooks_formats(project, formats):
    with pytest.raises(UserError, match="amounts in EUR and [A-Z]{3} cannot be added"):
        project.adopt(CASES / "currency_in_format.xlsx")
    lines = orders()
    lines.to_excel("t.xlsx", index=False, engine="openpyxl")
    book = openpyxl.load_workbook("t.xlsx")
    for row, cell in enumerate(book.active["I"]):
        cell.number_format = formats[row % 2]
    book.save("t.xlsx")
    assert project.adopt(None, "t.xlsx").monetary.to_dict() == spent(lines)
    assert project.customers.reconciliation.currency in formats[0]


def test_booleans_are_answers_in_every_form(tmp_path):
    table = wholesale(ids=True).assign(Retail=lambda own: own.Channel == 2)
    found = elbowroom.segment(table, features=["Milk", "Retail"], **QUICK)
    table.to_csv(tmp_path / "t.csv", index=False)
    assert found.score(tmp_path / "t.csv").equals(found.score(table))


IDS = [f"C{i:04}" for i in range(440)]
DAYS = [dt.datetime(2026, 1, 1) + dt.timedelta(i) for i in range(440)]


@pytest.mark.parametrize(
    "change",
    [
        lambda t: pl.from_pandas(t).cast({"Customer": pl.Categorical, "Milk": pl.Int128}),
        lambda t: pl.from_pandas(t).cast({"Customer": pl.Enum(IDS)}),
        lambda t: pl.from_pandas(t).with_columns(pl.Series("Customer", IDS, pl.Object)),
        lambda t: t.assign(Tier=pd.Categorical([1, "a"] * 220)),
        lambda t: t.assign(Month=pd.Categorical(pd.period_range("2020-01", periods=440, freq="M"))),
        lambda t: t.set_axis([0.5, *IDS[1:]]),
        lambda t: t.assign(Joined=pd.Series([DAYS[0].date(), *DAYS[1:]], dtype=object)),
    ],
)
def test_every_type_of_column_is_read(change):
    table = wholesale(ids=True)
    expected = elbowroom.segment(table, **QUICK).assignments
    assert elbowroom.segment(change(table), **QUICK).assignments.equals(expected)


def test_an_id_that_pandas_has_rounded_is_refused():
    table = wholesale().assign(
        Customer=pd.Series(10**16 + np.arange(440)).mask(lambda s: s.index < 1)
    )
    with pytest.raises(UserError, match="has rounded"):
        elbowroom.segment(table, id="Customer", **QUICK)


def test_lines_that_a_side_table_cannot_price_are_never_left_out_quietly(tmp_path):
    lines = orders()
    prices = lines[["Product", "Price"]].drop_duplicates()
    prices[prices.Product < "P7"].to_csv(tmp_path / "prices.csv", index=False)
    join = [{"path": str(tmp_path / "prices.csv"), "key": "Product"}]
    share = (lines.Product >= "P7").mean()
    with pytest.warns(UserWarning, match=f"Left out: {share:.0%} of the rows"):
        elbowroom.segment(lines.drop(columns=["Price", "Amount"]), join=join, **QUICK)
