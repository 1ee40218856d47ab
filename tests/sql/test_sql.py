"""Scoring in SQL, reading from a database, and exports for a CRM."""

import os
import socket
import sqlite3
import subprocess
from contextlib import closing
from functools import cache

import numpy as np
import pandas as pd
import pytest
import sqlglot
from databases import DIALECTS, POSTGRES, agrees, needs_postgres, run, to_postgres
from msgspec.structs import replace
from samples import EVERY_KIND, answers_in_words, orders, survey
from support import FEATURES, OUTSIDE, Project, needs_outside_files, paths, shell, wholesale

import elbowroom

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
QUICK = {"k": 4, "k_max": 1, "n_init": 1, "quiet": True}
ODD = ['say "hi"; --', "it's", "Größe `m²`", "back\\slash", "%s ? :x", "{{ a }}"]


@cache
def of_every_kind():
    table = survey(1_000_000)[0]
    table.loc[::1000, "last_order_date"] = table.loc[::777, "Spend"] = None
    table = table.assign(Gain=np.random.default_rng(0).lognormal(size=len(table)).round(3) - 1)
    columns = {"Gain": {"weight": 2}, "Spend": {"transform": "log1p"}}
    found = elbowroom.segment(
        table[:3000], features=[*EVERY_KIND, "Gain"], columns=columns, **QUICK
    )
    table.loc[5:99, "Plan"], table.loc[100:200, "Plan"] = "Unseen", " PRO "
    table.loc[7, "last_order_date"] = pd.Timestamp("2052-01-01")
    return found, table, found.score(table)


@pytest.mark.slow
@pytest.mark.xdist_group("million")
@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_million_rows_with_every_kind_of_feature(dialect):
    found, table, scored = of_every_kind()
    agrees(found, table, dialect, scored)


def real_table(name):
    """With the types that a database would give it."""
    path = OUTSIDE / "files" / name
    if name.endswith("xlsx"):
        return pd.read_excel(path, "data", engine="calamine")
    options = {
        "supermarket_semicolon.csv": {"sep": ";", "decimal": ",", "encoding": "latin-1"},
        "uriage_cp932.csv": {"encoding": "cp932"},
        "wholesale_notes.csv": {"encoding": "cp1252"},
        "online_retail_day.csv": {"parse_dates": ["InvoiceDate"]},
        "mall_customers.csv": {"dtype": {"CustomerID": str}},
    }
    table = pd.read_csv(path, **options.get(name, {}))
    return table


@cache
def real(name):
    path = OUTSIDE / "files" / name
    found = elbowroom.segment(path, **QUICK | ({} if "retail" in name else {"lines": None}))
    return found, real_table(name), found.score(path)


@needs_outside_files
@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("name", sorted(path.name for path in OUTSIDE.glob("files/*.[cx]*")))
def test_real_files(name, dialect):
    found, table, scored = real(name)
    agrees(found, table, dialect, scored)


def shop():
    lines = orders(count=900, customers=200)
    first = ~lines.Order.duplicated()
    lines["Status"] = pd.Series(np.where(lines.Order % 11, "Paid", "Cancelled")).where(first)
    lines["Dept"] = np.array(["Food", "drink ", "Épicerie", None])[
        lines.Product.str[1:].astype(int) % 4
    ]
    lines["Type"] = np.where(lines.index % 17, "Sale", "Refund")
    lines["Total"] = lines.groupby("Order").Amount.transform("sum").round(2)
    lines.loc[5, "Date"], lines.loc[::50, "Customer"] = pd.Timestamp("2052-01-01"), None
    return lines.assign(Off=lines.index % 3 * 10, Back=lines.index % 23 // 22 * 1.5)


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize(
    ("lines", "features"),
    [
        (
            {"amount": ["Quantity", "Price"], "discount": "Off", "refunded": "Back", "days": 60},
            [
                "recency",
                "frequency",
                "Food",
                "Épicerie share",
                "Other",
                "tenure",
                "average_order_value",
            ],
        ),
        ({"amount": "Total", "amount_per": "invoice", "category": None, "until": "2026-06-01"}, []),
        ({"amount": "Amount", "date": None, "invoice": None}, []),
    ],
)
def test_invoice_lines(lines, features, dialect):
    given = {"category": "Dept", "skip": {"Status": "Cancelled"}, "refunds": {"Type": "Refund"}}
    found = elbowroom.segment(
        shop(), id="Customer", lines=given | lines, features=features, describe=[], **QUICK
    )
    agrees(found, shop(), dialect)
    if "days" in lines:
        agrees(found, shop(), dialect, as_of="2026-04-15")
    for other in "bigquery", "snowflake":
        assert len(sqlglot.parse(found.to_sql("shop.lines", other), dialect=other)) == 1


@pytest.mark.parametrize("dialect", DIALECTS)
def test_untidy_lines(dialect):
    lines = shop().assign(Date=lambda own: own.Date.dt.strftime("%Y-%m-%dT22:37:00-05:00"))
    given = {"amount": "Amount", "category": "Dept", "skip": {"Status": "Cancelled"}}
    found = elbowroom.segment(lines, id="Customer", lines=given, features=[], **QUICK)
    lines.loc[::30, "Customer"] += " "
    lines["Dept"], lines["Status"] = lines.Dept + "\xa0", lines.Status + "\t"
    agrees(found, lines, dialect)
    agrees(found, lines, dialect, as_of="2026-04-15")


@pytest.mark.parametrize("dialect", DIALECTS)
def test_scales_decimal_codes_and_repeated_ids(dialect):
    table = answers_in_words()[1].assign(Store=np.arange(400) % 3, Id=np.arange(400) + 7000)
    columns = {"Store": {"kind": "category", "weight": 3}}
    found = elbowroom.segment(table, id="Id", features=[*"ABC", "Store"], columns=columns, **QUICK)
    table.loc[::9, "A"], table.loc[::11, "B"] = None, "Unseen"
    agrees(found, table.assign(Store=table.Store.map("{:.2f}".format)), dialect, found.score(table))
    twice = run(
        dialect,
        found.to_sql("customers", dialect),
        pd.concat([table, table[:2].assign(Store=[0, 0])]),
    )
    assert twice.Id[twice.segment.isna()].tolist() == [7001, 7001] and len(twice) == 401
    with pytest.raises(elbowroom.UserError, match="this model has none"):
        found.to_sql("customers", dialect, as_of="2026-01-01")


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("transform", ["none", "log1p", "share", "auto"])
def test_odd_names_stay_text_and_refused_rows_get_null(transform, dialect):
    table = (
        wholesale(ids=True)
        .rename(columns=dict(zip(FEATURES, ODD, strict=True)))
        .astype({ODD[0]: float})
    )
    found = elbowroom.segment(table, features=ODD, value=ODD, transform=transform, **QUICK)
    found._run = replace(found._run, model=replace(found._run.model, names=ODD[:4]))
    agrees(found, table, dialect)
    table.loc[0, ODD[0]], table.loc[1, ODD[0]], table.loc[2, "Customer"] = None, np.inf, None
    table.loc[3, ODD[0]], table.loc[4, ODD] = -0.5, 0
    refused = {"log1p": [3], "share": [3, 4]}.get(transform, [])
    placed = run(dialect, found.to_sql("customers", dialect), table).dropna(subset="segment")
    assert np.flatnonzero(~table.Customer.isin(placed.Customer)).tolist() == [0, 1, 2, *refused]
    assert len(placed) == len(table) - 3 - len(refused)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_an_exact_tie_goes_where_score_sends_it(dialect):
    table = pd.DataFrame({"Customer": list("abcd"), "x": [-1.0, -1, 1, 1]})
    found = elbowroom.segment(table, features=["x"], transform="none", **QUICK | {"k": 2})
    agrees(found, table.assign(x=[0.0, -1, 1, 0]), dialect)


def test_the_command_and_its_messages(project):
    project.use(wholesale(ids=True), id="Customer").set(elbow={"k_max": 1}).run()
    query = project.shell("elbowroom", "sql", "--table", "customers", "--dialect", "DuckDB")
    assert (
        run("duckdb", query, wholesale(ids=True)).sort_values("Customer").segment.tolist()
        == project.assignments().segment.tolist()
    )
    assert '"x; DROP TABLE y"' in project.shell(
        "elbowroom", "sql", "--table", "x; DROP TABLE y", "--dialect", "sqlite"
    )
    assert "Use one of: duckdb" in project.shell(
        "elbowroom", "sql", "--table", "t", "--dialect", "dbase", ok=False
    )


def test_a_full_export_keeps_the_users_key(project):
    table = wholesale().assign(Name=np.arange(440) + 10**16, Value=lambda own: own.Milk * 2)
    data = {"id": "Name", "features": ["Fresh", "Value"], "value": ["Milk", "Fresh"]}
    project.use(table, "t.parquet", **data).set(elbow={"k_max": 1}).run()
    for out in "o.parquet", "o.xlsx":
        project.shell("elbowroom", "score", "t.parquet", "--full", "-o", out)
    found = pd.read_parquet("o.parquet")
    assert list(found)[:3] == ["Name", "segment", "elbowroom_name"] and found.Name.equals(
        table.Name
    )
    assert found.Value.tolist() == table.Value.tolist()
    assert found.elbowroom_value.tolist() == (table.Milk + table.Fresh).tolist()
    assert f'"checksum": "{found.model[0]}' in paths.model.read_text()
    sheet = pd.read_excel("o.xlsx", dtype={"Name": str}, engine="calamine")
    assert sheet.Name[1] == str(10**16 + 1) and sheet.date[0].date() == found.date[0]


@needs_postgres
@pytest.mark.slow
def test_from_a_database_to_a_report_and_a_refresh(tmp_path):
    import psycopg

    name, table = f"customers_{os.getpid()}", wholesale(ids=True)
    with psycopg.connect(POSTGRES, autocommit=True) as db:
        to_postgres(db, name, table, "TABLE")
        query = f"""SELECT * FROM {name} WHERE "Customer" LIKE 'C%'"""
        said = shell(tmp_path, "elbowroom", "init", "p", "--db", POSTGRES, "--sql", query)
        project = Project(tmp_path / "p")
        said += project.set(elbow={"k_max": 1}).shell("dvc", "repro")
        assert "440 customers" in (project.folder / paths.report).read_text("utf-8")
        db.execute(f"""DELETE FROM {name} WHERE "Customer" < 'C0040'""")
        project.shell(
            "bash",
            "-euc",
            "dvc update data/raw/customers.csv.dvc; dvc repro summarise; git add --all",
        )
        view = project.shell("elbowroom", "sql", "--table", name, "--dialect", "postgres")
        db.execute(f"CREATE VIEW {name}_segments AS {view}")
        found = dict(db.execute(f'SELECT "Customer", segment FROM {name}_segments').fetchall())
        db.execute(f"DROP TABLE {name} CASCADE")
    assert found == project.assignments().segment.to_dict() and len(found) == 400
    objects = subprocess.check_output(
        ["git", "cat-file", "--batch-all-objects", "--batch"], cwd=project.folder
    )
    password = POSTGRES.split(":")[2].partition("@")[0]
    assert password not in said and password.encode() not in objects and b"C0183" not in objects


def test_a_missing_driver_and_an_unreachable_database(tmp_path):
    def init(url):
        return shell(tmp_path, "elbowroom", "init", "p", "--db", url, "--sql", "SELECT 1", ok=False)

    assert 'pip install "snowflake-sqlalchemy"' in init("snowflake://ann:hunter2@127.0.0.1/shop")
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        said = init(f"postgresql://ann:hunter2@127.0.0.1:{ours.getsockname()[1]}/shop")
    assert "that the database is reachable" in said and "hunter2" not in said
    assert not list(tmp_path.iterdir())


def test_a_database_file_is_found_from_where_init_runs(tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as db:
        wholesale()[:60].to_sql("customers", db, index=False)
    query = "SELECT * FROM customers"
    shell(tmp_path, "elbowroom", "init", "p", "--db", "sqlite:///shop.db", "--sql", query)
    shell(tmp_path / "p", "dvc", "update", "data/raw/customers.csv.dvc")
    assert len(pd.read_csv(tmp_path / "p/data/raw/customers.csv")) == 60
