"""Numbers and dates as people write them."""

from datetime import date
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from elbowroom.errors import UserError
from elbowroom.read.dates import EPOCH, readings, without_times
from elbowroom.read.numbers import parse

MARKS = [
    (".", ""),
    (".", ","),
    (".", "'"),
    (".", " "),
    (",", ""),
    (",", "."),
    (",", "\u00a0"),
    (",", "\u202f"),
]


@settings(max_examples=300)
@given(
    st.lists(st.decimals(-(10**12), 10**12, places=3), min_size=1, max_size=5),
    st.sampled_from(MARKS),
    st.sampled_from(
        ["{}", "${}", "{} €", "£ {}", " {} ", "{}%", "USD {}", "R$ {}", "{}円", "{} zł"]
    ),
    st.sampled_from(["-{}", "({})", "\u2212{}"]),
)
def test_any_spelling_gives_the_nearest_float(values, marks, unit, minus):
    def spelled(value):
        text = unit.format(f"{abs(value):,f}".translate({46: marks[0], 44: marks[1]}))
        return minus.format(text) if value < 0 else text

    found = parse(pa.array(list(map(spelled, values))), marks[0])
    assert found.wrong is None and found.values.tolist() == list(map(float, values))


@given(st.text("0123456789.,-+e ()x", max_size=7))
def test_a_cell_is_a_number_with_its_own_digits_or_is_refused(text):
    found = parse(pa.array([text]), ".")
    [value], wrong = found.values, found.wrong
    if wrong is not None or np.isnan(value):
        assert (wrong is None) == (text.strip() in ("", "-", "--", "---"))
    elif "e" not in text:
        assert abs(value) == float(Decimal(text.translate(dict.fromkeys(b",-+ ()"))))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1,23,456.5", 123456.5),
        ("12.5-", -12.5),
        ("$-3", -3),
        ("$(4.00)", -4),
        ("$ -", 0),
        ("1.5E-3", 0.0015),
        ("'12", 12),
        ("(1e-2)", -0.01),
    ],
)
def test_accountants_spellings(text, value):
    assert parse(pa.array([text, "$1"]), ".").values[0] == value


@pytest.mark.parametrize(
    "text", ["12,34", "1,2345", "0,123", "1.2.3", "12k", "1-2", "--5", "(5", "12 kg", "2024-01-02"]
)
def test_near_numbers_are_refused(text):
    assert parse(pa.array([text]), ".").wrong.to_pylist() == [True]


@pytest.mark.parametrize(
    ("text", "data", "expected"),
    [
        ('a,b\n"1,234",2.5\n"2,345",1\n', {}, [1234, 2345]),
        ("a;b\n1,234;2,5\n2,345;1\n", {}, [1.234, 2.345]),
        ("a;b\n1.234;2,5\n2.345;1\n", {}, [1234, 2345]),
        ("a,b\n1.234,1\n2.345,2\n", {}, [1.234, 2.345]),
        ("a;b\n1.230;1\n987;2\n", {}, [1230, 987]),
        ('a,b\n"$1,234",1\n"$2,345",2\n', {}, [1234, 2345]),
        ("a;b\n1,234;1\n2,345;2\n", {"decimal": "comma"}, [1.234, 2.345]),
        ("a;b\n1,234;1\n2,345;2\n", {"decimal": "point"}, [1234, 2345]),
        ("a,b\n1.234,1\n2.345,2\n", {"decimal": "comma"}, [1234, 2345]),
        ("a\n1,5\n2,25\n", {}, [1.5, 2.25]),
    ],
)
def test_what_settles_the_decimal_mark(project, text, data, expected):
    assert project.load(text, features=["a"], **data).a.tolist() == expected


def test_a_late_cell_settles_the_mark(project):
    assert (
        project.load("a;b\n" + "1,234;1\n" * 600_000 + "1,5;2\n", features=["a"]).a.iloc[0] == 1.234
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('a,b\n"1,234",1\n"2,345",2\n', "row 2, column 'a': '1,234'.*data.decimal"),
        ("a;b\n1.234;1\n2.345;2\n", "data.decimal"),
        ("a;b\n1,5;1\n2,5;1\n2.75;2\n", "row 4.*not a number where ',' is the decimal mark"),
        ("a,b\n12%,1\n0.15,2\n", "row 3.*one unit"),
        ("a,b\n$12,1\n€15,2\n", "row 3.*one unit"),
        ("a,b\n1,1\ninf,2\n", "row 3.*limit"),
    ],
)
def test_ambiguous_numbers_are_refused(project, text, message):
    with pytest.raises(UserError, match=message):
        project.load(text, features=["a"])


@given(
    st.dates(date(1971, 1, 1), date(2068, 1, 1)),
    st.sampled_from(
        [
            "%Y-%m-%d",
            "%Y/%m/%d",
            "%Y%m%d",
            "%d/%m/%Y",
            "%d.%m.%y",
            "%d-%b-%y",
            "%B %d, %Y",
            "%a, %d %b %Y",
            "%Y年%m月%d日",
        ]
    ),
    st.sampled_from(["", " 08:26", "T23:59:59+02:00", " 8:26 PM", " 08:26:00.123"]),
)
def test_date_spellings(day, form, time):
    text = without_times(pa.array([day.strftime(form) + time]))[0].as_py()
    assert readings(text)["day"] == day.toordinal() - EPOCH
