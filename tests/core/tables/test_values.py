from datetime import date

import pytest

from overread.tables.dates import read_dates
from overread.tables.demographics import read_ages, read_sexes, read_views
from overread.tables.numbers import read_numbers
from overread.tables.parsed import AmbiguousColumn, Parsed
from overread.tables.table import Column


def column(cells, name="value"):
    texts = cells.split("|")
    return Column("t.csv", name, range(2, 2 + len(texts)), texts)


@pytest.mark.parametrize(
    "cells",
    [
        "2024-01-31|2024-02-01",
        "2024/1/31 23:59|2024.02.01.",
        "2024-01-31T23:59:59.123-05:00|2024-02-01T00:00:00Z",
        "20240131|20240201.0",
        "20240131235959.000000+0100|20240201 0:00",
        "45322|45323,99",
        "31/01/2024|01/02/2024",
        "1/31/2024 11:59 PM|2/1/24 12:00:00 a.m.",
        "31.01.24|01.02.24",
        "31-Jan-24|01FEB2024:08:00:00",
        "Wednesday, January 31st, 2024|Feb. 1, 2024",
        "31. Januar 2024|1er février 2024",
        "31 de enero de 2024|2024-Feb-01",
        "2024年1月31日|2024年2月1日 8:00",
    ],
)
def test_spellings_of_dates(cells):
    assert read_dates(column(cells)) == Parsed([date(2024, 1, 31), date(2024, 2, 1)], [])


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ("03/03/2024|01/02/2024", "'01/02/2024' on line 3 could be 2024-01-02 or 2024-02-01"),
        ("13/01/2024|01/13/2024", "mixes .* on line 2 and '01/13/2024' on line 3"),
        ("13.01.2024|01/02/2024", "'01/02/2024' on line 3 could be"),
        ("13/01/24|14/02/23", "could be 2013-01-24 or 2024-01-13"),
        ("2024-01-02 00:00:00|13/02/2024", "partly turned into dates"),
    ],
)
def test_dates_with_two_readings_are_refused(cells, cause):
    with pytest.raises(AmbiguousColumn, match=cause):
        read_dates(column(cells))


def test_a_stated_order_decides():
    assert read_dates(column("01/02/2024|13/02/2024"), "month_first") == Parsed(
        [date(2024, 1, 2), None], [1]
    )


@pytest.mark.parametrize(
    "text", ["2023-02-29", "31/04/2024", "1900-01-01", "2024", "Jan 2024", "0", "240131|50131"]
)
def test_what_is_no_date_is_told_from_what_is_missing(text):
    parsed = read_dates(column(f"|n/a|#VALUE!|{text}"))
    assert set(parsed.values) == {None}
    assert parsed.unreadable == list(range(3, len(parsed.values)))


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("1,234|0.5|1,234,567.8", [1234, 0.5, 1234567.8]),
        ("1,234|0,5|1.234.567", [1.234, 0.5, 1234567]),
        ("1.234|0.125", [1.234, 0.125]),
        ("1\u202f234,5|1'234.5|1’234|12,34,567", [1234.5, 1234.5, 1234, 1234567]),
        ("12,5 %|7%", [0.125, 0.07]),
        ("−0.5|+3|.5|1e-3|2,5E+2|\uff11\uff12", [-0.5, 3, 0.5, 0.001, 250, 12]),
    ],
)
def test_spellings_of_numbers(cells, expected):
    assert read_numbers(column(cells)) == Parsed(expected, [])


@pytest.mark.parametrize("cells", ["1,234|7", "1.234|7", "1,234|0.5|0,5"])
def test_numbers_with_two_readings_are_refused(cells):
    with pytest.raises(AmbiguousColumn, match=r"on line 2, which could be 1\.?234 or 1\.?234"):
        read_numbers(column(cells))


def test_a_stated_mark_decides():
    assert read_numbers(column("1.234|0.5"), ",") == Parsed([1234, None], [1])


def test_what_is_no_number_is_told_from_what_is_missing():
    parsed = read_numbers(column("|NaN|#N/A|inf|1e999|<0.1|1.2.3|1_000|10²|about 5|1 2|%"))
    assert parsed == Parsed([None] * 12, list(range(3, 12)))


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        ("age", "54|54,5|54.123|054Y|54 years|6M|0", [54, 54.5, 54.123, 54, 54, 0.5, 0]),
        ("age", ">89|90+|-1|414|40-49|50%|2y 6m", [None] * 7),
        ("AGE_MONTHS", "6|18|2 y", [0.5, 1.5, 2]),
        ("age", "(months)|6", [None, 0.5]),
    ],
)
def test_ages(name, cells, expected):
    assert read_ages(column(cells, name)).values == expected


def test_sexes():
    assert read_sexes(column("male|F.|weiblich|U|1")) == Parsed(["M", "F", "F", None, None], [4])
    with pytest.raises(AmbiguousColumn, match="male or mujer"):
        read_sexes(column("H|M"))


def test_views():
    parsed = read_views(column("p.a.|Antero-posterior|lateral|unknown|2"))
    assert parsed == Parsed(["PA", "AP", "LATERAL", None, None], [4])
