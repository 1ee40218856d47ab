"""`init` is right, or asks: its questions, its checks, and `-S`."""

import os
import pty
import re
import shlex
import subprocess

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import orders, spent
from support import CASES, Project, paths, shell, wholesale

import elbowroom
from elbowroom.config import Config, Data
from elbowroom.infer import survey
from elbowroom.infer.names import is_named
from elbowroom.infer.proposal import OpenQuestion
from elbowroom.overrides import Overrides
from elbowroom.project import params

QUICK = {"k": 2, "k_max": 2, "n_init": 1, "quiet": True}
TELLING = "Cancelled Refund refunded Debit Credit Return Draft Void Sale Paid Won Transfer Fee"


def payments(count=300):
    """One row for each order."""
    lines = orders(count=count).drop_duplicates("Order")
    return lines[["Order", "Customer", "Date", "Amount"]].reset_index(drop=True)


def total(lines):
    return f"{lines.Customer.nunique()} customers, {lines.Amount.sum():,.2f}"


def choices(said):
    return [line.strip().split("   # ") for line in said.splitlines() if line.startswith(" ")]


def test_each_choice_can_be_pasted_and_gives_what_it_shows(tmp_path):
    command = ["elbowroom", "init", "p", "--data", CASES / "marketplace_fees.csv"]
    for question in "Which column is what the customer paid?", "Which rows count?":
        said = shell(tmp_path, *command, ok=False)
        assert question in said.splitlines() and not list(tmp_path.iterdir())
        options = next(o for o, result in choices(said) if result == "59 customers, 11,266.92")
        command += shlex.split(options)
    assert "11,266.92" in shell(tmp_path, *command)
    lines = params.read(tmp_path / "p/params.yaml").data.lines
    assert (lines.amount, lines.skip) == (
        ["Gross transaction amount"],
        {"Type": ["Other fee", "Shipping label"]},
    )
    assert "11,266.92" in shell(tmp_path / "p", "dvc", "repro", "load")


def test_a_terminal_takes_the_choices_number(tmp_path):
    ours, theirs = pty.openpty()
    command = ["elbowroom", "init", "p", "--data", CASES / "guest_ids.csv"]
    os.write(ours, b"nine\n2\n")
    subprocess.run(command, cwd=tmp_path, stdin=theirs, stdout=theirs, check=True, timeout=200)
    said = os.read(ours, 4096).decode()
    assert re.search(r"2\) -S data.id=customer_id +# 183 customers", said)
    assert params.read(tmp_path / "p/params.yaml").data.id == "customer_id"


def test_segment_asks_in_keywords():
    keywords = {}
    for _ in range(2):
        with pytest.raises(elbowroom.UserError) as asked:
            elbowroom.segment(CASES / "marketplace_fees.csv", **QUICK, **keywords)
        chosen = next(o for o, result in choices(str(asked.value)) if "11,266.92" in result)
        keywords = eval(f"dict({chosen})")
    found = elbowroom.segment(CASES / "marketplace_fees.csv", **QUICK, **keywords).segments
    assert found.eval("size * mean_monetary").sum() == pytest.approx(11266.92)


@given(st.dictionaries(st.text(min_size=1), st.lists(st.text(min_size=1), max_size=2), max_size=2))
def test_any_text_survives_the_shell_and_yaml(values):
    choice = Overrides({"data.lines.skip": values})
    written = choice.as_options()
    assert len(written.splitlines()) == 1
    assert Overrides.from_options(shlex.split(written)[1::2]) == choice


def test_given_keys_overrule_and_the_rest_is_proposed(tmp_path):
    orders().to_csv(tmp_path / "x.csv", index=False)
    settings = "k=2 data.id=Town data.lines.days=null standardise.columns.monetary.weight=2"
    options = [word for setting in settings.split() for word in ("-S", setting)]
    shell(tmp_path, "elbowroom", "init", "p", "--data", "x.csv", *options)
    config = params.read(tmp_path / "p/params.yaml")
    assert (config.k, config.data.id, config.data.lines.days) == (2, "Town", None)
    assert (config.data.lines.amount, config.data.lines.date) == (["Amount"], "Date")
    assert config.standardise.columns["monetary"].weight == 2
    shell(tmp_path, "elbowroom", "init", "example", "-S", "k=4")
    assert Project(tmp_path / "example").params()["k"] == 4


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("k", "KEY=VALUE"),
        ("k=[", "not YAML"),
        ("data.colour=1", "not a parameter"),
        ("k.a=1", "k is"),
    ],
)
def test_a_bad_setting_is_named(option, message):
    with pytest.raises(elbowroom.UserError, match=message):
        Overrides.from_options([option]).applied(Config(data=Data("x.csv")))


words = st.sampled_from(TELLING.split()) | st.from_regex(r"[A-Za-zé-]{2,9}", fullmatch=True)
no_status = words.filter(
    lambda name: not is_named(name, "status", "vague status", "cancelled", "paid")
)


@given(no_status, st.lists(words, min_size=2, max_size=5, unique=True), st.integers(0, 9))
def test_a_column_of_words_never_changes_the_total_without_a_question(project, name, values, seed):
    lines = payments()
    export = lines.assign(**{f"{name} ": np.random.default_rng(seed).choice(values, len(lines))})
    try:
        table = project.adopt(export)
    except OpenQuestion as asked:
        assert total(lines) in asked.results
    else:
        assert table.monetary.to_dict() == spent(lines)


@pytest.mark.parametrize(
    ("name", "values"),
    [("Type", ["Single", "Return"]), ("State", ["Iowa", "Ohio"]), ("Funding", ["debit", "credit"])],
)
def test_ordinary_words_raise_no_question(project, name, values):
    lines = payments()
    table = project.adopt(lines.assign(**{name: np.resize(values, len(lines))}))
    assert table.monetary.to_dict() == spent(lines)


@pytest.mark.parametrize(
    ("name", "usual", "other"),
    [("Status", "Paid", "Parked"), ("Статус заказа", "Выдан", "Снят"), ("Type", "Debit", "Credit")],
)
def test_an_unknown_status_is_a_question(project, name, usual, other):
    lines = payments()
    rare = lines.index % 9 == 0
    export = lines.assign(**{name: np.where(rare, other, usual)})
    assert project.answer(export, total(lines[~rare])).monetary.to_dict() == spent(lines[~rare])
    assert project.answer(export, total(lines)).monetary.to_dict() == spent(lines)


@pytest.mark.parametrize(
    ("name", "usual", "other"),
    [
        ("SMS Status", "Delivered", "Failed"),
        ("Status", "Returned", "Paid"),
        ("Direction", "IN", "OUT"),
    ],
)
def test_a_status_of_something_else_is_a_question(project, name, usual, other):
    lines = payments()
    export = lines.assign(**{name: np.where(lines.index % 9, usual, other)})
    assert project.answer(export, total(lines)).monetary.to_dict() == spent(lines)


@pytest.mark.parametrize("name", ["Refundable Amount", "Refundable", "Gift"])
def test_a_column_that_only_sounds_like_a_refund_takes_nothing_off(project, name):
    lines = payments()
    export = lines.assign(**{name: lines.index % 2})
    assert project.adopt(export).monetary.to_dict() == spent(lines)


@pytest.mark.parametrize("two_sided", [False, True])
def test_payments_beside_their_invoices_are_no_refunds(project, two_sided):
    lines = payments()
    paid = lines[lines.index % 5 > 0].assign(Order=lambda own: own.Order + 9000)
    ledger = pd.concat([lines.assign(Laji="a"), paid.assign(Laji="b", Amount=-paid.Amount)])
    if two_sided:
        sides = {"Debit": ledger.Amount.clip(0), "Credit": -ledger.Amount.clip(None, 0)}
        ledger = ledger.drop(columns=["Amount", "Laji"]).assign(**sides)
    assert project.answer(ledger, total(lines)).monetary.to_dict() == spent(lines)


def test_a_status_that_first_stands_late_in_a_long_file_is_seen(project, monkeypatch):
    monkeypatch.setattr(survey, "SEEN_CELLS", 1)
    monkeypatch.setattr("elbowroom.read.delimited.BLOCK", 2**13)
    lines = payments(900)
    late = lines.index > len(lines) - 30
    export = lines.assign(Status=np.where(late, "Cancelled", "Paid"))
    assert project.adopt(export).monetary.to_dict() == spent(lines[~late])


def test_refunds_in_unknown_words_are_noticed_by_their_amounts(project):
    lines = payments().assign(Laji="myynti")
    back = lines[::8].assign(Laji="hyvitys", Date=lambda back: back.Date + pd.Timedelta(days=3))
    net = pd.concat([lines, back.assign(Amount=-back.Amount)])
    given = Overrides({"data.lines.amount": ["Amount"], "data.lines.amount_per": "line"})
    with pytest.raises(OpenQuestion, match="'hyvitys' .* in 'Laji'") as asked:
        project.adopt(pd.concat([lines, back]), given=given)
    assert total(net) in asked.value.results


def test_many_negative_totals_are_a_question(project):
    lines = payments()
    with pytest.raises(OpenQuestion, match="would have a negative total") as asked:
        project.adopt(lines.assign(Amount=lines.Amount.where(lines.Customer > "K010", -90)))
    assert asked.value.results[0] == total(lines[lines.Customer > "K010"])


def test_the_house_account_is_left_out_without_its_name_in_git(project):
    lines = payments()
    own = lines.index % 3 > 0
    export = lines.assign(Customer=lines.Customer.where(own, "O'Brien's till"))
    assert project.answer(export, total(lines[own])).monetary.to_dict() == spent(lines[own])
    assert "Brien" not in paths.params.read_text()
    guests = lines.assign(Customer=lines.Customer.where(lines.index % 40 > 0, "Cash"))
    assert project.adopt(guests).monetary.to_dict() == spent(guests[guests.Customer != "Cash"])
    assert "Cash" not in paths.params.read_text()


def test_an_invoices_row_among_its_lines_counts_once(project):
    lines = orders()[["Order", "Customer", "Date", "Amount"]]
    heads = lines.groupby(["Order", "Customer", "Date"], as_index=False).Amount.sum()
    export = pd.concat([heads, lines]).sort_values("Order", kind="stable")
    assert project.adopt(export, "lines.parquet").monetary.to_dict() == spent(lines)


def test_tax_and_discount_explain_a_gap_and_nothing_else_does(project):
    lines = payments()
    off = (lines.Amount * (lines.index % 4) / 10).round(2)
    export = lines.drop(columns="Amount").assign(Gross=lines.Amount + off, Net=lines.Amount)
    assert project.adopt(export.assign(Discount=off)).monetary.to_dict() == spent(lines)
    with_tax = project.adopt(export.assign(VAT=off))
    assert with_tax.monetary.to_dict() == spent(export, "Gross")
    assert project.answer(export, total(lines)).monetary.to_dict() == spent(lines)


def test_a_price_beside_litres_and_a_value_beside_a_charge_are_questions(project):
    lines = payments()
    litres = 20 + lines.index % 37 * 1.25
    fuel = lines.drop(columns="Amount").assign(Litres=litres, Price=1.5 + lines.index % 9 / 100)
    paid = lines.assign(Amount=fuel.Litres * fuel.Price)
    assert project.answer(fuel, total(paid)).monetary.to_dict() == spent(paid)
    parcels = lines.rename(columns={"Amount": "Shipping Charge"}).assign(DeclaredValue=litres * 9)
    assert project.answer(parcels, total(lines)).monetary.to_dict() == spent(lines)


@pytest.mark.parametrize(
    ("name", "usual", "other"),
    [
        ("Nature", "Facture", "Proforma"),
        ("Anulada", "No", "Sí"),
        ("failure_code", None, "no_funds"),
    ],
)
def test_a_column_that_may_mark_no_sale_is_a_question(project, name, usual, other):
    lines = payments()
    rare = lines.index % 9 == 0
    export = lines.assign(**{name: np.where(rare, other, usual)})
    assert project.answer(export, total(lines[~rare])).monetary.to_dict() == spent(lines[~rare])


def test_debit_and_credit_are_sides_beside_a_balance(project):
    lines = payments()
    export = lines.assign(Movement=np.where(lines.index % 9, "debit", "credit"))
    assert project.adopt(export).monetary.to_dict() == spent(lines)
    debits = lines[lines.index % 9 > 0]
    table = project.answer(export.assign(Balance=lines.Amount.cumsum()), total(debits))
    assert table.monetary.to_dict() == spent(debits)


def test_sales_without_a_customer_are_named(project):
    with pytest.raises(OpenQuestion, match="no column clearly names the customer") as asked:
        project.adopt(orders().drop(columns=["Customer", "Town"]))
    assert "data.lines=null" in str(asked.value)


def test_freight_is_no_sales_amount(project):
    lines = payments(900)
    export = lines.rename(columns={"Amount": "Freight"}).assign(ShipVia=lines.index % 3 + 1)
    with pytest.raises(OpenQuestion, match="No column is clearly a sales amount") as asked:
        project.adopt(export)
    assert asked.value.results == ["40 customers", total(lines)]


def test_lines_without_amounts_give_recency_and_frequency_and_no_money(tmp_path):
    visits = orders(count=900, customers=120)[["Customer", "Date"]]
    with pytest.warns(UserWarning, match="no sales amount"):
        found = elbowroom.segment(visits, **QUICK)
    scored = found.score(visits, full=True).set_index("Customer")
    assert scored.frequency.to_dict() == visits.groupby("Customer").Date.nunique().to_dict()
    assert list(found.segments.filter(like="mean_")) == ["mean_recency", "mean_frequency"]
    assert found.outlook.came_back.notna().all() and found.outlook.spent.isna().all()
    page = found.report(tmp_path / "r.html").read_text("utf-8")
    assert "bought again" in page and not re.search("spen[dt]|total value", page)


def test_keys_and_postcodes_are_no_features_and_incomes_are(project):
    rng = np.random.default_rng(0)
    table = wholesale(ids=True)[["Customer", "Milk"]].assign(
        StoreKey=rng.integers(600, size=440),
        Zip=rng.integers(10_000, 99_999, 440) * 1.0,
        Postinumero=rng.integers(1000, 99_999, 440),
        Gaji=rng.integers(100_000, 999_999, 440),
        Tulot=rng.lognormal(12.5, 0.2, 440).round(),
    )
    assert list(project.adopt(table)) == ["Milk", "Gaji", "Tulot"]


@pytest.mark.parametrize("other", ["Home value", "Loan amount", "Annual revenue", "Balance"])
def test_value_is_only_what_was_spent(project, other):
    table = wholesale(ids=True)[["Customer", "Milk", "Fresh"]]
    project.adopt(table.set_axis(["Customer", "Annual spend", other], axis=1))
    assert project.data.value == ["Annual spend"]


def test_a_wide_export_is_summed_up_in_a_few_lines(project):
    lines = payments().assign(**{f"Note {j}": "x" for j in range(70)})
    project.adopt(lines)
    said = str(project.proposal).splitlines()
    assert len(said) == 7 and said[-1].endswith("'Note 3' and 66 more")
