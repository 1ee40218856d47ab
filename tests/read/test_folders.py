"""Folders and archives of exports, and JSON."""

import json
import zipfile
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import invoices

import elbowroom
from elbowroom.data.overlap import in_a_later_file
from elbowroom.errors import UserError

LINES = {"amount": ["Price"], "date": "Date"}
READ = {"id": "Who", "features": ["monetary"], "lines": LINES}


@pytest.fixture
def lines():
    found = invoices(900, customers=40).sort_values("Date", ignore_index=True)
    return pd.concat([found, found[::50]]).sort_index(ignore_index=True)  # some bought twice


@pytest.fixture
def folder(project):
    Path("orders").mkdir()
    return Path("orders")


def spent(lines):
    return pytest.approx(lines.groupby("Who").Price.sum().to_dict())


def loaded(project, path="orders", **changes):
    return project.load(None, path, **READ | changes).monetary.to_dict()


@given(st.lists(st.lists(st.sampled_from([10**6, 10**9, 2**63]), min_size=1), min_size=1))
def test_a_row_counts_as_often_as_in_the_file_that_has_it_most(files):
    hashes = [np.array(rows, np.uint64) for rows in files]
    again = in_a_later_file([str(n) for n in range(len(files))], hashes)
    most = Counter()
    for rows in files:
        most |= Counter(rows)
    assert Counter(np.concatenate(hashes)[~np.concatenate(again)].tolist()) == most


def test_overlapping_exports_in_any_form_count_once(project, folder, lines):
    lines[:400].to_csv(folder / "1.csv", index=False)
    lines[:400].to_csv(folder / "1 (copy).csv", index=False, float_format="%.2f")
    lines[300:700].iloc[:, ::-1].rename(columns=str.upper).to_excel(folder / "2.xlsx", index=False)
    lines[650:].assign(Note="new").to_csv(folder / "3.CSV", index=False, sep=";")
    (folder / "~$2.xlsx").write_text("a lock")
    assert loaded(project) == spent(lines)
    assert project.left_out == {"in another file": 400 + 100 + 50}


@pytest.mark.parametrize("differing", ["No", "Date"])
def test_lines_that_differ_in_any_cell_all_count(project, folder, lines, differing):
    lines = lines.assign(Date=lines.Date.dt.normalize())
    changes = {"No": lines.No + 1000, "Date": lines.Date + pd.Timedelta(minutes=5)}
    other = lines.assign(**{differing: changes[differing]})[::3]
    lines.to_csv(folder / "north.csv", index=False)
    other.to_csv(folder / "south.csv", index=False)
    assert loaded(project) == spent(pd.concat([lines, other]))


def test_a_batch_number_and_the_way_of_saving_have_no_say(project, folder, lines):
    lines[:600].assign(Batch="B1", Note="a").to_csv(folder / "1.csv", index=False)
    later = lines[400:].assign(Batch="B2", Note=" a")
    later.to_csv(folder / "2.csv", index=False, sep=";", decimal=",")
    assert loaded(project, lines=LINES | {"category": "Batch"}) == spent(lines)
    found = elbowroom.segment(folder, id="Who", lines={"skip": {}}, k=2, k_max=1, quiet=True)
    assert "Price" in found.params["data"]["lines"]["amount"]


def test_whole_days_that_differ_in_one_column_are_asked_about(project, folder, lines):
    lines.assign(Plan="Music").to_csv(folder / "1.csv", index=False)
    lines.assign(Plan="Video").to_csv(folder / "2.csv", index=False)
    with pytest.raises(UserError, match=rf"1\.csv, row 2 and {len(lines) - 1} more.*join"):
        loaded(project)


@pytest.mark.parametrize("column", ["Loaded", "_raw_id"])
def test_what_a_loader_adds_to_each_row_has_no_say(project, folder, lines, column):
    for month, rows in (2, lines[:406]), (3, lines[400:]):
        stamps = pd.Timestamp(2027, month, 1) + pd.to_timedelta(rows.index, "s")
        cells = stamps if column == "Loaded" else [f"x{hash(stamp):x}" for stamp in stamps]
        rows.assign(**{column: cells}).to_csv(folder / f"{month}.csv", index=False)
    reading = LINES if column == "Loaded" else {"amount": ["Price"]}
    assert loaded(project, lines=reading) == spent(lines)


def test_the_later_export_gives_a_lines_status(project, folder, lines):
    later = lines.assign(Status=np.where(lines.No % 9, "Paid", "Cancelled"))
    lines.assign(Status="Paid").to_csv(folder / "2026-10.csv", index=False)
    later.to_csv(folder / "2026-11.csv", index=False)
    skipping = LINES | {"skip": {"Status": ["Cancelled"]}}
    assert loaded(project, lines=skipping) == spent(later[later.Status == "Paid"])


def test_a_bad_file_is_named_as_the_user_knows_it(project, lines):
    with zipfile.ZipFile("orders.zip", "w") as archive:
        archive.writestr("../a.csv", lines.to_csv(index=False))
        archive.writestr("a.csv", lines.to_csv(index=False))
        archive.writestr("__MACOSX/._a.csv", b"\0\5")
    assert loaded(project, "orders.zip") == spent(lines)
    with zipfile.ZipFile("orders.zip", "a") as archive:
        archive.writestr("b.csv", lines.drop(columns="Price").to_csv(index=False))
    with pytest.raises(UserError, match=r"^orders.zip/b.csv has no column 'Price'"):
        loaded(project, "orders.zip")


def test_json_gives_what_csv_does(project, lines):
    lines = lines.assign(Who=lines.Who.str[1:].astype(int) + 10**17, Date=lines.Date.astype(str))
    records, expected = lines.to_dict("records"), spent(lines.astype({"Who": str}))
    Path("a.json").write_text(json.dumps({"count": 1, "orders": records}, indent=1))
    Path("a.jsonl").write_text("\n".join(map(json.dumps, records)))
    assert loaded(project, "a.json") == expected
    assert loaded(project, "a.jsonl") == expected


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"Who": 1}\n{"Who": }', "line 2, column 9"),
        ("a.json", "[1, 2]", "must hold records"),
        ("a.zip", "PK\3\4 and no more", "damaged"),
        ("shop.sqlite", "SQLite format 3\0", "--db"),
    ],
)
def test_what_cannot_be_read_says_why(project, name, content, message):
    with pytest.raises(UserError, match=message):
        project.load(content, name, **READ)


def test_what_describes_the_export_does_not_tell_lines_apart(project, folder, lines):
    for day, part in ("2026-07-01", lines[:500]), ("2026-11-01", lines[300:]):
        part.reset_index(drop=True).assign(Exported=day).to_csv(folder / f"{day}.csv")
    (folder / "nothing sold.csv").touch()
    assert loaded(project) == spent(lines)


def test_each_file_may_end_in_its_own_total(project, folder, lines):
    lines[:300].to_csv(folder / "1.csv", index=False)
    total = pd.DataFrame({"No": ["Total"], "Price": [lines.Price[300:].sum().round(2)]})
    pd.concat([lines[300:], total]).to_csv(folder / "2.csv", index=False)
    assert loaded(project) == spent(lines) and project.left_out == {"total": 1}


def test_init_refuses_a_column_that_was_renamed(project, folder, lines):
    lines[:300].to_csv(folder / "1.csv", index=False)
    lines[300:].rename(columns={"Price": "Total"}).to_csv(folder / "2.csv", index=False)
    with pytest.raises(UserError, match="2.csv has no column 'Price'"):
        project.adopt(folder)
