"""Files as people save them give the clean file's table, or a message that names the cause."""

import zipfile

import openpyxl
import pandas as pd
import pytest
from support import FEATURES, wholesale

from elbowroom.errors import UserError

CLEAN = (
    "Customer,Fresh,Milk,Note\n007,1200.5,30,a\n07,15,-4.25,b\n7,7,0,c\nCafé "
    "Müller,81,2500,d\nNA,3,9,e\n"
)
EXPECTED = pd.DataFrame(
    {"Fresh": [1200.5, 15, 7, 81, 3], "Milk": [30, -4.25, 0, 2500, 9]},
    ["007", "07", "7", "Café Müller", "NA"],
)
COLUMNS = {"id": "Customer", "features": ["Fresh", "Milk"]}
SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "Excel's separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "money": CLEAN.replace("1200.5", '"$1,200.50 "').replace("-4.25", "($4.25)"),
    "pounds in cp1252": CLEAN.replace("1200.5", "£1200.5").encode("cp1252"),
    "spaces after commas": "".join(
        f"x, {line.replace(',', ', ')}\n" for line in CLEAN.splitlines()
    ),
    "full-width digits": CLEAN.replace("1200.5", "１２００．５"),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 without BOM": CLEAN.encode("utf-16-be"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    "title": 'Fresh, Q1 2026\n\n"Exported\nby: Ann",,\n' + CLEAN,
    "empty rows": CLEAN.replace("a\n", "a\n\n,,,\n  \n") + "\n\n",
    "empty and unnamed columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "rows end in a separator": CLEAN.replace("\n", ",\n").replace("Note,", "Note"),
    "short row": CLEAN.replace(",b", ""),
    "header case and spaces": CLEAN.replace("Customer,Fresh,Milk", " customer ,FRESH,\u00a0milk"),
    "repeated header": CLEAN.replace("a\n", "a\nCustomer,Fresh,Milk,Note\n"),
    "line break in a cell": CLEAN.replace(",b", ',"b,\nc"'),
    "inch mark": CLEAN.replace(",b", ',5" disk'),
}


@pytest.mark.parametrize("how", SAVED)
def test_same_table_however_saved(project, how):
    assert project.load(SAVED[how], **COLUMNS).equals(EXPECTED)
    assert not project.left_out


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("cp1252", "Crème São João"),
        ("cp1250", "Świeże Łódź"),
        ("cp1251", "Иванов Москва"),
        ("cp932", "髙橋商店カフェ①"),
        ("utf-8", "é"),
    ],
)
def test_first_accent_late_in_a_large_file(project, encoding, name):
    text = (
        "Customer,Fresh,Milk\n"
        + "".join(f"customer number {i},1,2\n" for i in range(200_000))
        + f"{name},3,4\n"
    )
    assert project.load(text.encode(encoding), **COLUMNS).index[-1] == name


def test_columns_lined_up_with_spaces(project):
    text = " Customer  Fresh Milk\r\n 007     1200.5   30\r\n 07 15 -4.25\r\n"
    assert project.load(text, "customers.txt", **COLUMNS).equals(EXPECTED[:2])


def test_encoding_can_be_given(project):
    assert project.load(CLEAN.encode("cp850"), encoding="cp850", **COLUMNS).equals(EXPECTED)


@pytest.mark.parametrize(
    "last",
    [
        "Total,1306.5,2534.75,",
        "TOTAL:,1306.5,,",
        ",1306.5,2534.75,",
        "Ogółem,1306.5,2534.75,",
        "Average,261.3,506.95,",
        "\nSource: CRM",
    ],
)
def test_totals_and_notes_are_dropped_and_counted(project, last):
    assert project.load(CLEAN + last, **COLUMNS).equals(EXPECTED)
    assert sum(project.left_out.values()) == 1


def test_totals_without_ids(project):
    table = wholesale()
    for first in table.Channel.sum(), "Total":
        totals = pd.DataFrame([table.sum()]).assign(Channel=first)
        assert (
            project.load(pd.concat([table, totals])).to_numpy() == table[FEATURES].to_numpy()
        ).all()


def test_a_firm_called_total_is_a_customer(project):
    assert project.load(CLEAN + "Total,20,40,", **COLUMNS).index[-1] == "Total"


@pytest.mark.parametrize("empty", ["", " ", "#N/A", "#DIV/0!", "#WERT!", "NULL"])
@pytest.mark.parametrize(
    ("missing", "fresh"),
    [
        ("drop", [1200.5, 7, 81, 3]),
        ("zero", [1200.5, 0, 7, 81, 3]),
        ("median", [1200.5, 44, 7, 81, 3]),
    ],
)
def test_missing(project, empty, missing, fresh):
    assert (
        project.load(CLEAN.replace(",15,", f",{empty},"), missing=missing, **COLUMNS).Fresh.tolist()
        == fresh
    )
    assert project.left_out == ({"empty cells": 1} if missing == "drop" else {})


def test_row_numbers_skip_empty_rows_but_not_dropped_ones(project):
    assert project.load(
        "a,b\n1,2\n\n,3\n4,5\n", features=["a", "b"], missing="drop"
    ).index.tolist() == ["1", "3"]


BAD = {
    "Title\n\n"
    + CLEAN.replace(
        "\n07,15", "\n\n07,"
    ): "customers.csv, row 6, column 'Fresh': the cell is empty.*data.missing",
    CLEAN.replace(",b", "").replace("2500", "lots"): "row 5, column 'Milk': 'lots' is not a number",
    CLEAN.replace("\n7,", "\n,"): "row 4, column 'Customer': the cell is empty",
    CLEAN.replace(
        "\n7,", "\n007 ,"
    ): "row 2 and row 4, column 'Customer': the id '007' is repeated.*data.lines",
    CLEAN.replace("Milk", "Dairy"): "no column 'Milk'.*data.features.*'Dairy'",
    CLEAN.replace("Note", "milk"): "two columns named 'Milk'.*'Milk#2' in data.features",
    CLEAN.replace("2500", "2,500"): "row 5: 'd' stands beyond",
    CLEAN.replace(",b", ',"b'): "row 3.*quote",
    CLEAN.replace(",b", ",b" + "x" * 110_000): "row 3.*100,000",
    CLEAN.replace(",b", ",b" + "x" * 9_000_000): "row 3.*100,000",
    CLEAN.replace("Note", "x," * 6000): "limit is 5,000",
    "Customer,Fresh,Milk": "no rows",
    "": "is empty",
    b"PK\x03\x04\x00\x00\x01": "not .* text",
}


@pytest.mark.parametrize("content", BAD, ids=range(len(BAD)))
def test_bad_files_get_a_message(project, content):
    with pytest.raises(UserError, match=BAD[content]):
        project.load(content, **COLUMNS)
    assert not list(project.folder.glob("data/interim/*"))


def test_one_of_two_namesakes_can_be_chosen(project):
    assert project.load("a,a\n1,2\n3,4\n", features=["a#2"])["a#2"].tolist() == [2, 4]


def workbook(folder, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(folder / "book.xlsx")


ROWS = [
    ["Customer", "Fresh", "Milk"],
    ["007", "1.200,5", 30],
    ["07", 15, -4.25],
    [7, 7, 0],
    ["Café Müller", 81, "2500"],
    ["NA", 3, 9],
]


@pytest.mark.parametrize("above", [[[]], [["Sales"], []]])
def test_workbook_with_a_cover_a_title_and_numbers_as_text(project, above):
    rows = above + [[None, *row] for row in ROWS]
    workbook(project.folder, Cover=[["About Fresh"]], Data=rows)
    assert project.load(None, "book.xlsx", **COLUMNS).equals(EXPECTED)
    workbook(project.folder, Data=[*rows, [None, "X", "#N/A", 1]])
    with pytest.raises(
        UserError, match=f"sheet 'Data', row {len(rows) + 1}, column 'Fresh': the cell is empty"
    ):
        project.load(None, "book.xlsx", **COLUMNS)


def test_two_fitting_sheets_need_a_choice(project):
    workbook(project.folder, Old=ROWS[:3], New=ROWS)
    with pytest.raises(UserError, match="data.sheet"):
        project.load(None, "book.xlsx", **COLUMNS)
    assert project.load(None, "book.xlsx", sheet="new").equals(EXPECTED)


def test_oversized_workbooks_are_refused(project, monkeypatch):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save("book.xlsx")
    with pytest.raises(UserError, match="XFD1048576"):
        project.load(None, "book.xlsx")
    monkeypatch.setattr("elbowroom.read.excel.refusals.MOST_UNPACKED", 10**6)
    with zipfile.ZipFile("book.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 10**7)
    with pytest.raises(UserError, match="unpacks to"):
        project.load(None, "book.xlsx")


@pytest.mark.parametrize("name", ["x.xlsx", "x.parquet", "x.pdf"])
def test_damaged_and_foreign_files(project, name):
    with pytest.raises(UserError, match=name):
        project.load(CLEAN, name)


def test_folder_of_parquet_files_that_differ_in_order_and_type(project):
    table, folder = EXPECTED.reset_index(names="Customer"), project.folder / "parts"
    folder.mkdir()
    table[:2].astype({"Customer": "category"}).to_parquet(folder / "a.parquet")
    table[:0].to_parquet(folder / "b.parquet")
    table[2:].iloc[:, ::-1].astype({"Fresh": int, "Milk": str}).to_parquet(folder / "c.parquet")
    (folder / "_SUCCESS").touch()
    assert project.load(None, "parts", **COLUMNS).equals(EXPECTED)
    table[1:2].assign(Fresh=1).to_parquet(folder / "d.parquet")
    with pytest.raises(UserError, match=r"row 2 of parts.a.parquet and row 1 of parts.d.parquet"):
        project.load(None, "parts", **COLUMNS)


@pytest.mark.parametrize("label", ["Total {}", "{} Total", "Subtotal {}", "{} Ergebnis"])
def test_subtotals_go_and_the_largest_firm_stays(project, label):
    table = wholesale(ids=True)[:30]
    table.loc[29, ["Customer", *FEATURES]] = ["Groupe Total", *[10**6] * 6]
    pieces = []
    for name, group in table.groupby(table.index // 10):
        pieces += [group, pd.DataFrame([group[FEATURES].sum()]).assign(Customer=label.format(name))]
    assert project.load(pd.concat(pieces), id="Customer").index.tolist() == table.Customer.tolist()
    assert project.left_out == {"total": 3}


def test_merged_cells(project):
    book = openpyxl.Workbook()
    rows = [
        ["Who", "Spend", None],
        [None, 2024, 2025],
        [17, 1, 2],
        [None, 3, 4],
        ["B", 5, 6],
        ["B", 7],
    ]
    for row in rows:
        book.active.append(row)
    for cells in "A1:A2", "B1:C1", "A3:A4", "C5:C6":
        book.active.merge_cells(cells)
    book.save("book.xlsx")
    data = {"id": "Who", "features": [], "lines": {"amount": "Spend 2024"}}
    assert project.load(None, "book.xlsx", **data).monetary.to_dict() == {"17": 4, "B": 12}
    with pytest.raises(UserError, match="row 6, column 'Spend 2025': the cell is empty"):
        project.load(None, "book.xlsx", lines={"amount": "Spend 2025"})


def test_parquet_ids_of_bytes_and_durations(project):
    table = pd.DataFrame({"id": [b"\xff\x00", b"\xfe\x01"], "age": pd.to_timedelta([36, 48], "h")})
    assert project.load(table, "t.parquet", id="id", features=["age"]).age.to_dict() == {
        "ff00": 1.5,
        "fe01": 2,
    }
