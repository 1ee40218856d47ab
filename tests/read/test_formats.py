"""Each kind of file gives the cells that its maker saw, or a message that names the cause."""

import codecs
import gzip
import shutil
import struct
import sys
import uuid
import zipfile
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from support import DATA, shell

from elbowroom.config import Data
from elbowroom.errors import UserError
from elbowroom.read import open_source, textfile

CASES = DATA / "cases"
CSV = "Customer,Milk\nCrème São João,1.5\nCafé Müller,2\n"
TABLE = {"Customer": ["Crème São João", "Café Müller"], "Milk": ["1.5", "2"]}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def source(path, *wanted):
    return open_source(Data(str(path), None, [], []), list(wanted), Path.cwd())


def read(path, *wanted):
    """Every column as text."""
    opened = source(path, *wanted)
    batches = list(opened.batches(list(range(len(opened.columns)))))
    return {
        name: [cell for batch in batches for cell in batch.text(index).to_pylist()]
        for index, name in enumerate(opened.columns)
    }


def saved(name, content):
    Path(name).write_bytes(content)
    return name


def parquet(name="t.parquet", **columns):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), name)
    return name


def rewritten(path, part, change):
    """A copy of a workbook with one part changed."""
    name = "changed" + path.suffix
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(name, "w") as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member == part else old.read(member))
    return name


@pytest.mark.parametrize("name", ["t.csv.gz", "t.2026.TSV.GZ", "t.txt.gz"])
@pytest.mark.parametrize("codec", ["utf-8", "cp1252", "utf-16"])
def test_gzip(name, codec):
    assert read(saved(name, gzip.compress(CSV.encode(codec)))) == TABLE


@pytest.mark.parametrize("codec", ["utf-8", "utf-16"])
@pytest.mark.parametrize("end", ["\n\x1a", "\x1a", "\r\n\x1a\r\n", "\n\x1a\x1a"])
def test_end_of_file_mark(end, codec):
    assert read(saved("t.csv", (CSV.strip() + end).encode(codec))) == TABLE


def test_windows_supersets():
    assert read(CASES / "big5_cp950.csv")["Customer"][0] == "台灣恒隆股份有限公司0"
    for codec, name in ("cp874", "บริษัท สยามการค้า จำกัด"), ("euc_jis_2004", "株式会社さくら商店①"):
        assert read(saved("t.csv", f"a,b\n{name},1\n".encode(codec)))["a"] == [name]


def test_every_detectable_encoding_has_a_codec():
    names = "utf-8 big5 euc-jp euc-kr gbk shift_jis iso-2022-jp ibm866 koi8-u cp874".split()
    names += [f"windows-{page}" for page in range(1250, 1259)]
    names += [f"iso-8859-{part}" for part in (2, 4, 5, 6, 7, 8, 13)]
    for name in names:
        assert "a".encode(codecs.lookup(textfile.SUPERSETS.get(name, name)).name) == b"a"


def test_other_workbooks():
    assert read(CASES / "old_excel.xls")["spend"][:3] == ["10.5", "11.5", "14.5"]
    assert read(DATA / "formats/table.xlsb") == TABLE
    assert read(DATA / "formats/table.ods") == TABLE


@pytest.mark.parametrize(
    ("real", "name"), [("padded_ids.xlsx", "t.xls"), ("old_excel.xls", "t.xlsx")]
)
def test_workbook_under_another_workbooks_ending(real, name):
    assert read(shutil.copy(CASES / real, name)) == read(CASES / real)


PACKED = gzip.compress(CSV.encode())
XLS, XLSX = (CASES / "old_excel.xls").read_bytes(), (CASES / "padded_ids.xlsx").read_bytes()
UNREADABLE = [
    ("t.csv.gz", PACKED[:-12], "cut short"),
    ("t.csv.gz", PACKED[:12] + bytes(20) + PACKED[32:], "damaged"),
    ("t.csv.gz", CSV.encode(), "plain text.*ending .csv"),
    ("t.csv", PACKED, "gzip.*csv.gz"),
    ("t.csv", XLSX, "a workbook.*ending .xlsx"),
    ("t.csv", XLS, "a workbook.*ending .xls"),
    ("t.parquet", XLSX, "a workbook.*ending .xlsx"),
    ("t.xls", b"\n<html>\n<table><tr><td>a</td></tr></table>", "HTML.*save it as .xlsx"),
    ("t.xls", CSV.replace(",", "\t").encode("utf-16"), "plain text.*ending .csv"),
    ("t.xls", XLS[:2000], "damaged"),
    ("t.xlsx", XLSX[:2000], "damaged"),
    ("t.ods", b"", "damaged"),
]


@pytest.mark.parametrize(("name", "content", "cause"), UNREADABLE, ids=range(len(UNREADABLE)))
def test_unreadable_files_name_the_cause(name, content, cause):
    with pytest.raises(UserError, match=f"{name}.*{cause}"):
        read(saved(name, content))


def with_prefix(xml):
    """As Microsoft's .NET library writes a sheet."""
    xml = xml.replace(b"<", b"<x:").replace(b"<x:/", b"</x:")
    return xml.replace(b"xmlns=", b"xmlns:x=")


def test_uncalculated_formulas(monkeypatch):
    monkeypatch.setattr("elbowroom.read.excel.xlsx.BLOCK", 100)
    path = CASES / "formula_uncached.xlsx"
    for book in path, rewritten(path, "xl/worksheets/sheet1.xml", with_prefix):
        with pytest.raises(UserError, match="6 formulas.*cell B2.*Open.*save"):
            read(book)


def with_formulas(*results):
    with xlsxwriter.Workbook("t.xlsx") as book:
        book.add_worksheet("Notes").write_formula("A1", "=1", None, "")
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["a", "b"])
        for row, result in enumerate(results, 1):
            sheet.write(row, 0, row)
            sheet.write_formula(row, 1, "=A2", None, result)
    return Path("t.xlsx")


def test_calculated_formulas_may_be_zero_or_empty_text():
    path = with_formulas(0, "gone", 5)
    book = rewritten(path, "xl/worksheets/sheet2.xml", lambda xml: xml.replace(b"gone", b""))
    assert read(book)["b"] == ["0", None, "5"]


def test_zeros_that_stand_in_for_results():
    path = with_formulas(0, 0)
    with pytest.raises(UserError, match="2 formulas.*cell B2"):
        read(path)
    book = rewritten(path, "xl/workbook.xml", lambda xml: xml.replace(b'fullCalcOnLoad="1"', b""))
    assert read(book)["b"] == ["0", "0"]


def test_only_cells_with_content_make_a_sheet_large():
    path, sheet = CASES / "styled_blank.xlsx", "xl/worksheets/sheet1.xml"
    assert len(read(path)["Customer"]) == 40

    def filled(xml):
        xml = xml.replace(b"A1:BH1048576", b"A1")
        return xml.replace(b's="1" t="n" />', b's="1" t="n"><v>1</v></c>')

    with pytest.raises(UserError, match="cell BH1048576"):
        read(rewritten(path, sheet, filled))


def test_oversized_binary_workbook():
    def stretched(records):
        at = records.index(b"\x94\x01\x10") + 3
        return records[:at] + struct.pack("<4I", 0, 1048575, 0, 16383) + records[at + 16 :]

    with pytest.raises(UserError, match="row 1,048,576 and column 16,384"):
        read(rewritten(DATA / "formats/table.xlsb", "xl/worksheets/sheet1.bin", stretched))


def test_padded_ids_keep_their_number():
    batch = next(source(CASES / "padded_ids.xlsx").batches([0]))
    assert batch.text(0).to_pylist()[:2] == ["00007", "00010"]
    assert batch.typed(0).to_pylist()[:2] == [7, 10]


@pytest.mark.parametrize(
    ("code", "value", "shown"),
    [
        ("00000;@", 0, "00000"),
        ("000", 12345, "12345"),
        (r"00000\-0000", 21340001, "02134-0001"),
        ('"C0-"000', 7, "C0-007"),
        ("00-00", 12345, "123-45"),
        ("00000", 7.5, "7.5"),
        ("00000", "7", "7"),
        ("00.00", 7, "7"),
        ("00%", 7, "7"),
    ],
)
def test_padding_formats(code, value, shown):
    book = openpyxl.Workbook()
    sheet = book.create_sheet()
    for row in [], [None, "a", "b"], [None, 1, 1], [None, 2, value]:
        sheet.append(row)
    sheet["C4"].number_format = code
    book.save("t.xlsx")
    assert read("t.xlsx") == {"a": ["1", "2"], "b": ["1", shown]}


def test_named_range_index(monkeypatch):
    monkeypatch.setattr("elbowroom.read.parquet.PART_ROWS", 7)
    path = CASES / "pandas_index.parquet"
    assert source(path).key == "CustomerID"
    assert read(path)["CustomerID"] == [str(number) for number in range(1001, 1061)]
    pq.write_table(pq.read_table(path).slice(5), "cut.parquet")
    assert "CustomerID" not in read("cut.parquet")


def test_stored_index():
    table = pd.DataFrame({"a": [1, 2]}, ["x", "y"])
    table.to_parquet("t.parquet")
    assert source("t.parquet").key == "index"
    assert read("t.parquet")["index"] == ["x", "y"]
    assert read("t.parquet", "__index_level_0__")["__index_level_0__"] == ["x", "y"]
    table.rename_axis("Who").to_parquet("t.parquet")
    assert source("t.parquet").key == "Who"
    table.assign(index=0).to_parquet("t.parquet")
    assert read("t.parquet")[source("t.parquet").key] == ["x", "y"]
    for keyless in table.reset_index(), table.set_index("a", append=True):
        keyless.to_parquet("t.parquet")
        assert source("t.parquet").key is None


def test_decimals_half_floats_and_namesakes():
    assert read(CASES / "decid.parquet")["Customer"][:3] == ["0", "3", "6"]
    amounts = pa.array([Decimal("100"), Decimal("-10.50"), None], pa.decimal128(9, 2))
    assert read(parquet(a=amounts))["a"] == ["100", "-10.5", None]
    assert read(CASES / "f16.parquet")["Score"][0] == "0.5712890625"
    twice = read(CASES / "dupcols.parquet")
    assert (twice["Milk#1"][0], twice["Milk#2"][0]) == ("7670", "15340")


@pytest.mark.parametrize("freq", "Y Y-JUN Q Q-MAR M 2M W W-WED D h min s ns".split())
def test_periods_are_their_first_days(freq):
    periods = pd.PeriodIndex(["2024-08-15 13:00", "1965-02-01", None], freq=freq)
    pd.DataFrame({"p": periods}).to_parquet("t.parquet")
    assert read("t.parquet")["p"] == [*periods[:2].start_time.strftime("%Y-%m-%d"), None]


def test_periods_where_pandas_is_not_loaded():
    script = (
        "import sys; from pathlib import Path; from elbowroom.read.parquet import Parquet;"
        "path = Path(sys.argv[1]); print(next(Parquet(path, [path], []).batches([3])).text(3)[0])"
    )
    assert "2024-08-01" in shell(".", sys.executable, "-c", script, CASES / "period.parquet")


def test_uuids():
    ids = [uuid.UUID(bytes=b"sixteen letters!"), None]
    assert read(parquet(a=pa.array([ids[0].bytes, None], pa.uuid())))["a"] == [str(ids[0]), None]


def test_timestamps_keep_their_local_day():
    late = pa.array([datetime(2024, 1, 1, 23, 30, tzinfo=UTC)], pa.timestamp("ms", "Asia/Tokyo"))
    column = next(source(parquet(a=late)).batches([0])).column(0)
    assert column[0].as_py().date() == date(2024, 1, 2)
    assert column.type.tz is None


def test_hive_folders_are_columns():
    parquet("run=1/t/year=2026/shop=A%2FB/a=9/p.parquet", a=[1, 2])
    parquet("run=1/t/year=2027/shop=__HIVE_DEFAULT_PARTITION__/a=9/p.parquet", a=[3])
    assert read("run=1/t") == {
        "a": ["1", "2", "3"],
        "year": ["2026", "2026", "2027"],
        "shop": ["A/B", "A/B", None],
    }
    assert next(source("run=1/t").batches([1])).text(1).to_pylist() == ["2026", "2026"]


@pytest.mark.parametrize("named", ["lake", "lake/t", "lake/t/data"])
@pytest.mark.parametrize(
    ("sign", "kind"),
    [
        ("_delta_log/0.json", "Delta"),
        ("metadata/00001-5f.metadata.json", "Iceberg"),
        (".hoodie/hoodie.properties", "Hudi"),
    ],
)
def test_versioned_tables_are_refused(named, sign, kind):
    parquet("lake/t/data/p.parquet", a=[1])
    Path("lake/t", sign).parent.mkdir()
    Path("lake/t", sign).touch()
    with pytest.raises(UserError, match=f"{kind} table.*Export"):
        read(named)
