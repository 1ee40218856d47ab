"""Exports as shops, ledgers and CRMs write them, through `init`'s proposal and `load`."""

import numpy as np
import pandas as pd
import pytest
from samples import orders, spent
from support import CASES, paths, wholesale

from elbowroom.errors import UserError
from elbowroom.overrides import Overrides

EXPECTED = pd.read_csv(CASES / "EXPECTED.tsv", sep="\t", dtype={"column": str})
QUESTIONS = {
    "wallet.csv": 1,
    "marketplace_fees.csv": 2,
    "unknown_status.csv": 1,
    "guest_ids.csv": 1,
    "instalments.csv": 1,
}


@pytest.mark.parametrize(
    "case", list(EXPECTED.dropna(subset="customers").itertuples()), ids=lambda case: case.file
)
def test_customers_and_totals(project, case):
    if case.file == "delta_lines":
        with pytest.raises(UserError, match="Delta"):
            project.adopt(CASES / case.file)
        return
    result = f"{case.customers:.0f} customers, {case.total:,.2f}"
    table = project.answer(CASES / case.file, *[result] * QUESTIONS.get(case.file, 0))
    assert len(table) == case.customers
    if case.total > 0:
        assert table[case.column].sum() == pytest.approx(case.total)


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("codes_and_places.csv", {"features": ["Food", "Drink", "Home"]}),
        ("numeric_key.csv", {"id": "CUST_NBR", "features": ["Food", "Drink", "Home"]}),
        ("pandas_index.parquet", {"features": ["Food", "Drink", "Home"]}),
        ("ratings_only.csv", {"features": ["taste", "price", "service", "speed"]}),
        ("foreign_key.csv", {"features": ["Annual spend", "Visits"]}),
        ("long_postcodes.csv", {"features": ["Annual spend", "Visits"]}),
        ("clerk_column.csv", {"id": "CustomerID"}),
        ("shop_orders.csv", {"id": "Email"}),
        ("grouped_ledger.csv", {"id": "Name"}),
        ("plan_called_total.csv", {"id": None, "lines": None}),
    ],
)
def test_roles(project, file, expected):
    project.adopt(CASES / file)
    assert {key: getattr(project.data, key) for key in expected} == expected


def test_a_glued_name_is_the_category(project):
    project.adopt(CASES / "glued_category.csv")
    assert project.data.lines.category == "PRODUCTLINE"


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ("currency_words_mixed.csv", "row 3, column 'Food': amounts in JPY and USD"),
        ("currency_column.csv", "JPY and USD.*data.currency.*data.lines.skip"),
    ],
)
def test_mixed_currencies_stop(project, file, message):
    with pytest.raises(UserError, match=message):
        project.adopt(CASES / file)


@pytest.mark.parametrize("seed", range(6))
def test_the_cells_find_the_customer_and_the_amount_under_any_names(project, seed):
    lines = orders(seed)
    shuffled = lines.sample(frac=1, axis=1, random_state=seed)
    if seed % 2:
        shuffled = shuffled.drop(columns="Amount")
    table = project.adopt(shuffled.set_axis(list("абвгдежзи")[: shuffled.shape[1]], axis=1))
    assert table.monetary.to_dict() == spent(lines)
    assert table.frequency.to_dict() == lines.groupby("Customer").Order.nunique().to_dict()


def test_one_line_for_each_order_under_foreign_names(project):
    lines = orders().drop_duplicates("Order")[["Order", "Clerk", "Customer", "Date", "Amount"]]
    export = lines.set_axis(["Tosite", "Myyjä", "Ostaja", "Pvm", "Arvo"], axis=1)
    assert project.answer(export, "40 customers").monetary.to_dict() == spent(lines)


def test_customers_with_a_town_and_a_date_are_no_orders(project):
    table = wholesale(ids=True).rename(columns={"Customer": "Tunnus"})
    table = table.assign(Paikka=[f"Place {chr(65 + i % 26)}{chr(97 + i % 2)}" for i in range(440)])
    table["Alkaen"] = pd.date_range("2020-01-01", periods=440)
    assert project.adopt(table).index.tolist() == table.Tunnus.tolist()


def test_a_price_that_already_counts_the_quantity(project):
    lines = orders()
    table = project.adopt(lines.drop(columns="Price").rename(columns={"Amount": "Price"}))
    assert table.monetary.to_dict() == spent(lines)


@pytest.mark.parametrize("repeated", [True, False])
def test_an_orders_total_counts_once(project, repeated):
    lines = orders()
    total = lines.groupby("Order").Amount.transform("sum").round(2)
    export = lines[["Order", "Customer", "Date", "Product"]].assign(
        Paid=total.where(repeated | ~lines.Order.duplicated())
    )
    assert project.adopt(export).monetary.to_dict() == spent(lines)
    by_hand = {"amount": "Paid", "invoice": "Order", "date": "Date"}
    assert project.load(export, lines=by_hand).monetary.to_dict() == spent(lines)


def test_equal_lines_at_a_flat_price_all_count(project):
    lines = orders()[["Order", "Customer", "Date"]].assign(Amount=9.5)
    assert project.adopt(lines).monetary.to_dict() == spent(lines)


@pytest.mark.parametrize("word", ["Storniert", "VOIDED", "payment_failed", "Annulée", "refunded"])
def test_cancelled_orders_with_the_status_on_their_first_line(project, word):
    lines = orders()
    undone = lines.Order % 7 == 0
    status = undone.map({True: word, False: "ok"}).where(~lines.Order.duplicated())
    assert project.adopt(lines.assign(Status=status)).monetary.to_dict() == spent(lines[~undone])
    assert project.data.lines.skip == {"Status": [word]}
    table = project.answer(lines.assign(Vaihe=status), f"{lines[~undone].Amount.sum():,.2f}")
    assert table.monetary.to_dict() == spent(lines[~undone])


def test_a_customer_who_cancelled_a_plan_keeps_their_orders(project):
    lines = orders()
    plan = lines.Customer.map(lambda who: "Cancelled" if who < "K010" else "Active")
    assert project.adopt(lines.assign(Subscription=plan)).monetary.to_dict() == spent(lines)


def test_a_refund_subtracts_but_is_no_visit(project):
    text = """Customer,Date,Type,Amount
A,2026-01-01,Sale,50
A,2026-01-21,Refund,{}20
B,2026-01-11,Sale,5
B,2026-01-31,Sale,7
C,2026-01-30,Refund,{}3
"""
    for minus in "-", "":
        assert project.adopt(text.format(minus, minus)).to_dict("list") == {
            "recency": [30, 0, 30],
            "frequency": [1, 2, 0],
            "monetary": [30, 12, -3],
        }


@pytest.mark.parametrize("name", ["Converted Amount", "Amount_EUR", "Valore"])
def test_a_converted_column_is_used(project, name):
    lines = orders().drop_duplicates("Order")
    pesos = lines.Customer > "K025"
    export = lines[["Order", "Customer", "Date"]].assign(
        Amount=(lines.Amount * np.where(pesos, 21.3, 1)).round(2),
        Moneda=np.where(pesos, "mxn", "eur"),
        **{name: lines.Amount},
    )
    assert project.adopt(export).monetary.to_dict() == spent(lines)
    assert project.customers.reconciliation.currency == "EUR"


def test_a_payments_refunded_part_is_taken_off(project):
    lines = orders().drop_duplicates("Order")
    back = (lines.Amount * (lines.Order % 9 == 0) / 2).round(2)
    export = lines[["Order", "Customer", "Date", "Amount"]].assign(**{"Amount Refunded": back})
    assert project.adopt(export).monetary.to_dict() == spent(
        lines.assign(Amount=lines.Amount - back)
    )


def test_currencies_in_separate_files_stop(project):
    (project.folder / "parts").mkdir()
    for sign in "$€":
        part = orders().assign(Amount=lambda lines, sign=sign: sign + lines.Amount.astype(str))
        part.to_parquet(project.folder / f"parts/{ord(sign)}.parquet")
    with pytest.raises(UserError, match="EUR and USD"):
        project.adopt(project.folder / "parts")


def test_blanks_in_a_pivot_are_zero_and_a_blank_age_is_not(project):
    table = wholesale(ids=True).drop(columns=["Channel", "Region"])
    amounts = table.columns[:6]
    table[amounts] = table[amounts].mask(
        np.random.default_rng(0).random((440, 6)) < [0, *[0.4] * 5]
    )
    table["Age"] = pd.Series(20 + np.arange(440) % 51).mask(np.arange(440) < 9)
    found = project.adopt(table)
    assert found[amounts].sum().tolist() == table[amounts].sum().tolist()
    assert found.Age.iloc[0] == table.Age.median()


def test_shares_are_of_the_money_alone(project):
    lines = orders().assign(Category=lambda lines: lines.Product.str[-1].map(int) % 3)
    project.adopt(lines.assign(Category=lines.Category.map(dict(enumerate("XYZ")))))
    table = project.load(None, features=[])
    project.set(standardise={"transform": "share"}).run("standardise")
    table[list("XYZ")] = table[list("XYZ")].div(table.monetary, axis=0)
    expected = (table - table.mean()) / table.std(ddof=0)
    assert project.standardised() == pytest.approx(expected.to_numpy())
    with pytest.raises(UserError, match="data.value"):
        project.use(table, id=None, features=list(table), lines=None, describe=[]).run()


def test_ids_written_as_floats_or_as_nothing(project):
    ids = ["1000", "1000.0", "7.00", r"\N", "null", "None", "NaN", "7", "1.10"]
    text = "Who,Amount\n" + "".join(f"{who},1\n" for who in ids)
    found = project.load(text, id="Who", features=[], lines={"amount": "Amount"})
    assert found.monetary.to_dict() == {"1000": 2, "7": 2, "1.10": 1}
    with pytest.raises(UserError, match="row 2.*has rounded"):
        project.load(text.replace("1000,", "1.23457E+11,"))


@pytest.mark.parametrize("form", ["%y-%m-%d", "%d-%m-%y", "%m/%d/%y", "%y.%m.%d %H:%M"])
@pytest.mark.parametrize("stray", ["2052-03-04", "1970-01-01"])
def test_short_years_and_a_stray_date(project, form, stray):
    lines = orders()
    last = lines.groupby("Customer").Date.max()
    lines = pd.concat([lines, lines[:1].assign(Date=pd.Timestamp(stray), Order=1)])
    table = project.adopt(lines.assign(Date=lines.Date.dt.strftime(form)))
    assert table.recency.to_dict() == (last.max() - last).dt.days.to_dict()
    assert table.monetary.to_dict() == spent(lines)
    assert project.customers.reconciliation.period == (lines.Date.iloc[0].date(), last.max().date())


def test_one_short_date_needs_its_format(project):
    text = "Customer,Date,Amount\nA,26-03-02,1\nA,26-03-02,2\nB,26-03-02,3\n"
    with pytest.raises(UserError, match="row 2, column 'Date'.*data.date_format"):
        project.adopt(text)
    project.adopt(text, given=Overrides({"data.date_format": "%y-%m-%d"}))
    assert str(project.customers.reconciliation.period[0]) == "2026-03-02"


@pytest.mark.parametrize(
    "first",
    ["Ann,ann@example.org,CHF 12.50,34", "C0,x@example.org,2019,1987", "C0,y@example.org,n/a,"],
)
def test_a_customer_is_never_taken_for_the_header(project, first):
    rest = "".join(
        f"\nC{i},{i}@example.org,CHF {i * i}.25,{1900 + i * 7 % 90}" for i in range(1, 40)
    )
    with pytest.raises(UserError, match="no header"):
        project.adopt(first + rest)


def test_the_books_tie_to_the_source(project, capsys):
    project.adopt(CASES / "cancelled_orders.csv")
    said = [line.split() for line in capsys.readouterr().out.splitlines()]
    for line in "read 240 16,218.00", "counted 204 13,686.50", "left out: skipped 36 2,531.50":
        assert line.split() in said
    lines = pd.read_csv(CASES / "cancelled_orders.csv")
    assert pd.read_csv(paths.dropped).to_dict("list") == {
        "row": (lines.index[lines.Status == "Cancelled"] + 2).tolist(),
        "reason": ["skipped"] * 36,
    }


@pytest.mark.parametrize("as_heading", [True, False])
def test_a_customer_named_once_for_their_lines(project, as_heading):
    lines, pieces = orders(), []
    for who, own in lines.groupby("Customer"):
        own = own[["Date", "Order", "Amount"]].reset_index(drop=True)
        name = pd.DataFrame({"": [who]})
        pieces.append(pd.concat([name, own], axis=0 if as_heading else 1))
    assert project.adopt(pd.concat(pieces)).monetary.to_dict() == spent(lines)


@pytest.mark.parametrize(
    ("name", "sale", "other"),
    [
        ("Type", "Invoice", "Payment"),
        ("Stage", "Closed Won", "Closed Lost"),
        ("paid", "true", "false"),
    ],
)
def test_money_that_is_no_sale(project, name, sale, other):
    lines = orders()
    sold = lines.Order % 4 > 0
    table = project.adopt(lines.assign(**{name: np.where(sold, sale, other)}))
    assert table.monetary.to_dict() == spent(lines[sold])


@pytest.mark.parametrize(("name", "whole"), [("Rabatt %", 100), ("Discount", 1)])
def test_a_discount_and_a_line_number(project, name, whole):
    lines = orders()
    off = lines.index % 3 / 10
    export = lines.drop(columns="Amount").assign(**{name: off * whole})
    export.insert(1, "POSNR", 10 * lines.groupby("Order").cumcount() + 10)
    assert project.adopt(export).monetary.to_dict() == spent(
        lines.assign(Amount=lines.Amount * (1 - off))
    )


def test_a_ledgers_credit_side_subtracts(project):
    lines = orders()
    credit = lines.index % 10 == 0
    export = lines[["Date", "Order", "Customer"]].assign(
        Debit=lines.Amount.mask(credit), Credit=lines.Amount.where(credit)
    )
    signed = lines.assign(Amount=lines.Amount.mask(credit, -lines.Amount))
    assert project.adopt(export).monetary.to_dict() == spent(signed)


@pytest.mark.parametrize(
    ("rival", "values"),
    [
        ("customer_id", lambda lines: lines.Order.map("o{}".format)),
        ("customer_id", lambda lines: lines.Customer.str[1:].astype(int).mask(lambda n: n < 15, 0)),
        (
            "Customer Name",
            lambda lines: lines.Customer.str[1:].map(lambda n: "x" * (int(n) % 36 + 1)),
        ),
    ],
    ids=["one for each order", "0 for guests", "namesakes"],
)
def test_a_better_named_column_that_does_not_tell_customers_apart(project, rival, values):
    lines = orders()
    export = lines.assign(**{rival: values(lines)}).rename(
        columns={"Customer": "customer_unique_id"}
    )
    assert project.adopt(export).monetary.to_dict() == spent(lines)


def dated_lines(spell):
    days = pd.date_range("2025-01-01 10:30", periods=90)
    ids = np.arange(90) * 7 % 11 + 100
    return pd.DataFrame(
        {"Customer": ids, "Order date": days.map(spell), "Amount": np.arange(90) / 4}
    )


@pytest.mark.parametrize("form", ["%Y%m%d%H%M%S", "%d%m%Y", "%m%d%Y"])
def test_dates_without_separators(project, form):
    expected = project.adopt(dated_lines(lambda day: f"{day:%Y-%m-%d}"))
    assert "recency" in expected
    assert project.adopt(dated_lines(lambda day: f"{day:{form}}")).equals(expected)


def test_dates_that_a_spreadsheet_has_half_swapped_are_refused(project):
    def opened_in_the_us(day):
        return pd.Timestamp(day.year, day.day, day.month) if day.day <= 12 else f"{day:%d/%m/%Y}"

    with pytest.raises(UserError, match="'Order date'.*swapped day and month"):
        project.adopt(dated_lines(opened_in_the_us), "lines.xlsx")
    mixed = dated_lines(lambda day: day if day.month == 2 else f"{day:%d/%m/%Y}")
    assert project.adopt(mixed, "lines.xlsx").recency.max() == 10


def test_unix_time_at_midnight_is_no_feature(project):
    joined = 1_700_006_400 + 86_400 * np.random.default_rng(0).integers(900, size=440)
    assert "Joined" not in project.adopt(wholesale().assign(Joined=joined))


def test_files_joined_end_to_end_with_their_byte_order_marks(project):
    halves = [half.to_csv(index=False) for half in (wholesale()[:200], wholesale()[200:])]
    assert len(project.adopt(b"".join(half.encode("utf-8-sig") for half in halves))) == 440


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
def test_whole_rows_in_one_cell_are_named(project, name):
    with pytest.raises(UserError, match="each whole row in one cell"):
        project.adopt(pd.DataFrame({"Id,Food,Drink": ["A,1,2", "B,3,4", "C,5,7"]}), name)
