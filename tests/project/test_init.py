"""`elbowroom init`, and real files."""

import csv
import subprocess

import pandas as pd
import pytest
import yaml
from samples import LINES, invoices
from support import (
    FEATURES,
    NOTHING,
    OUTSIDE,
    Project,
    needs_outside_files,
    shell,
    spending,
    wholesale,
)

from elbowroom.config import Config, Data, Join
from elbowroom.errors import UserError
from elbowroom.overrides import Overrides
from elbowroom.parallel.workspace import Workspace
from elbowroom.pipeline import start
from elbowroom.project import params
from elbowroom.project.scaffold import render
from elbowroom.records import to_plain


def proposed(path, scratch):
    """With the likeliest choice for any question."""
    file = start.open_file(Data(str(path)), NOTHING, Workspace(scratch))
    data = to_plain(file.propose(NOTHING)[0].data)
    lines = data["lines"] and {k: v for k, v in data["lines"].items() if v and v != "line"}
    return data | {"lines": lines}


@pytest.mark.slow
def test_own_workbook_in_two_commands_and_no_customer_in_git(tmp_path):
    table = wholesale(ids=True).assign(Flat=1, Row=range(440))
    table.loc[:2, "Milk"] = None
    table.to_excel(tmp_path / "my customers.XLSX", index=False, engine="openpyxl")
    said = shell(tmp_path, "elbowroom", "init", "p", "--data", "my customers.XLSX")
    assert "3 empty cells" in said and "row numbers" in said
    project = Project(tmp_path / "p")
    data = params.read(project.folder / "params.yaml").data
    assert (data.id, data.features, data.describe, data.missing) == (
        "Customer",
        FEATURES,
        ["Channel", "Region"],
        "median",
    )
    assert project.shell("git", "status", "--porcelain") == ""

    project.shell("dvc", "repro")
    assert project.assignments().index.tolist() == table.Customer.tolist()
    project.use(table, "Next.CSV".lower()).set(k=4, elbow={"k_max": 1}).shell(
        "dvc", "exp", "run", "summarise"
    )
    project.shell("elbowroom", "score", "next.csv", "-o", "scored.xlsx")
    project.shell("git", "add", "--all")
    objects = subprocess.check_output(
        ["git", "cat-file", "--batch-all-objects", "--batch"], cwd=project.folder
    )
    assert b"mean_Fresh" in objects
    assert not [trace for trace in (b"C0183", b"47943", b"xl/worksheets") if trace in objects]


def test_never_overwrites_and_leaves_nothing_behind(tmp_path):
    (tmp_path / "words.csv").write_text("7,3\n1,2\n4,9\n")
    assert "not empty" in shell(tmp_path, "elbowroom", "init", ".", ok=False)
    assert "no header" in shell(
        tmp_path, "elbowroom", "init", "a/b", "--data", "words.csv", ok=False
    )
    assert "no such file" in shell(
        tmp_path, "elbowroom", "init", "a", "--data", "gone.csv", ok=False
    )
    assert [path.name for path in tmp_path.iterdir()] == ["words.csv"]


def test_a_file_that_does_not_load_makes_nothing_and_names_the_parameter(tmp_path):
    (tmp_path / "x.csv").write_text("a;b\n" + "".join(f"{i},23{i};{i * i}\n" for i in range(1, 9)))
    command = ["elbowroom", "init", "p", "--data", "x.csv"]
    said = shell(tmp_path, *command, ok=False)
    assert "data.decimal" in said and "-S KEY=VALUE" in said and not (tmp_path / "p").exists()
    shell(tmp_path, *command, "-S", "data.decimal=comma", "-S", "k=2")
    config = params.read(tmp_path / "p/params.yaml")
    assert (config.data.decimal, config.k) == ("comma", 2)


def test_a_file_without_numbers_names_the_parameter(project):
    with pytest.raises(UserError, match="data.features is empty"):
        project.adopt("a,b\nx,y\nz,w\n")


def test_invoice_lines_are_recognised(tmp_path):
    names = {"Who": "CustomerID", "No": "InvoiceNo"}
    invoices(900).rename(columns=names).to_csv(tmp_path / "x.csv", index=False)
    data = proposed(tmp_path / "x.csv", tmp_path)
    assert (data["id"], data["features"], data["lines"]) == (
        "CustomerID",
        ["recency", "frequency", "monetary"],
        LINES | {"invoice": "InvoiceNo"},
    )


@pytest.mark.parametrize("title", ["", "Report;2026\n\n", "Sales;;;;\n;;;;\nBy:;Ann;;;\n"])
def test_roles(tmp_path, title):
    rows = [f"{i * 7:04};{1000 + i * 37};{i % 4},5;{i * i};2026-01-{i + 1:02}" for i in range(20)]
    (tmp_path / "x.csv").write_text(
        title + "Ref;Zip code;Score;Number of orders;Since\n" + "\n".join(rows)
    )
    data = proposed(tmp_path / "x.csv", tmp_path)
    assert (data["id"], data["features"]) == ("Ref", ["Score", "Number of orders"])


def rows(header, line, count=40):
    return "\n".join(
        [
            header,
            *(line.format(i=i, who=i % 8, odd=i * i + 3, day=i % 28 + 1) for i in range(count)),
        ]
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (rows("Customer,Fresh\nAcme,n/a", "C{i},{odd}"), {"id": "Customer", "features": ["Fresh"]}),
        (
            rows("ID,Account,Joined,Total", "X{i},Tier {who},2026-01-{day},{odd}"),
            {"id": "ID", "lines": None},
        ),
        (
            rows("Name,Store,Mobile,__index_level_0__", "N{i},{odd},1{odd},{odd}"),
            {"features": ["Store", "Mobile"]},
        ),
        (
            rows(
                "Company,Date of birth,Date,Total Qty,Sales Tax,Line Total,Land",
                "F{who},1970-01-01,202601{day:02},{i},{i},{odd},L{who}",
            ),
            {
                "id": "Company",
                "lines": {"amount": ["Line Total"], "date": "Date"},
                "describe": ["Land", "tenure", "average_order_value"],
            },
        ),
    ],
)
def test_proposals(tmp_path, text, expected):
    (tmp_path / "x.csv").write_text(text)
    data = proposed(tmp_path / "x.csv", tmp_path)
    assert {key: data[key] for key in expected} == expected


def test_a_customer_is_never_taken_for_the_header(tmp_path):
    (tmp_path / "x.csv").write_text(
        rows("Ann,ann@example.org,12,34", "N{i},{i}@example.org,{i},{odd}")
    )
    with pytest.raises(UserError, match="no header"):
        proposed(tmp_path / "x.csv", tmp_path)


def manifest():
    file = OUTSIDE / "files/MANIFEST.tsv"
    return (
        list(csv.DictReader(file.read_text("utf-8").splitlines(), delimiter="\t"))
        if file.exists()
        else []
    )


@needs_outside_files
@pytest.mark.parametrize("entry", manifest(), ids=lambda entry: entry["name"])
def test_real_files(project, entry):
    path, column = OUTSIDE / "files" / entry["name"], entry["fact_column"].strip()
    data = proposed(path, project.folder)
    found = project.load(None, str(path), **data | {"missing": "zero"})
    if data["lines"]:
        lines = pd.read_csv(path).dropna(subset="CustomerID")
        assert len(found) == 98 and found.monetary.sum() == pytest.approx(
            (lines.Quantity * lines.UnitPrice).sum()
        )
        assert len(lines) + project.left_out["no customer"] == int(entry["data_rows"])
        found = project.load(None, str(path), id=None, features=[column], lines=None)
    assert len(found) == int(entry["data_rows"])
    assert found[column].sum() == pytest.approx(float(entry["fact_sum"]), rel=1e-9)


def test_a_killed_init_leaves_no_project_and_can_be_run_again(tmp_path):
    wholesale().to_csv(tmp_path / "customers.csv", index=False)
    command = ["elbowroom", "init", "p", "--data", "customers.csv"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        process.kill()
    assert [path.suffix for path in (tmp_path / "p").iterdir()] == [".partial"]
    shell(tmp_path, *command)
    assert shell(tmp_path / "p", "git", "status", "--porcelain") == ""
    assert not list((tmp_path / "p").glob("*.partial"))


def test_names_that_libyaml_would_refuse_are_quoted(tmp_path):
    """PyYAML's parser is as strict as ruamel.yaml's C parser about a question mark."""
    data = Data("a.csv", features=["Churned?", "Q1:Sales"], join=[Join("b.csv", "Who?")])
    params.write(tmp_path / "params.yaml", Config(data=data), render("params.yaml.j2"))
    text = (tmp_path / "params.yaml").read_text()
    assert '["Churned?", "Q1:Sales"]' in text
    assert yaml.safe_load(text)["data"]["join"][0]["key"] == "Who?"


def test_more_numbers_than_the_limit_leave_the_choice_to_the_user(project):
    table = pd.DataFrame(spending(20, 1001)).add_prefix("x")
    with pytest.raises(UserError, match="More than 1,000 columns"):
        project.adopt(table, "wide.parquet")
    chosen = Overrides({"data.features": ["x3", "x7"]})
    assert list(project.adopt(table, "wide.parquet", chosen)) == ["x3", "x7"]
