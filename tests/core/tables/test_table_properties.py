"""Tables are written by the csv module and by openpyxl, and values by Python's formatting."""

import csv
import io
from contextlib import suppress
from datetime import date

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from overread.domain.errors import InputError
from overread.tables.dates import read_dates
from overread.tables.demographics import read_ages, read_sexes, read_views
from overread.tables.join import read_label_table
from overread.tables.labelling import label_from_table
from overread.tables.numbers import read_numbers
from overread.tables.parsed import AmbiguousColumn
from overread.tables.table import Column
from overread.tables.vocabulary import yes_or_no
from support.builders import facts

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=list(HealthCheck),
)
NAMES = ["accession", "mass", "Größe", "note"]
CELLS = st.sampled_from(["", "1", "0", "-1", "1,5", "Mass|Cyst", "Total", "é"]) | st.text(
    'ab1 ,;|\t"\n', max_size=6
).map("a{}z".format)
ACCESSIONS = st.from_regex(r"A?0{0,2}[0-9]{1,17}", fullmatch=True)
TITLES = st.lists(st.sampled_from([[], ["Audit, March; ward 2"], ["File:", "a.csv"], [""] * 4]))
DAYS = st.lists(st.dates(date(1990, 1, 1), date(2025, 1, 1)), min_size=1, max_size=6)


@st.composite
def tables(draw):
    """The cells by column, and the rows of a file that holds them among other things."""
    names = draw(st.permutations(NAMES))
    size = draw(st.integers(1, 5))
    cells = {
        name: [draw(ACCESSIONS if name == "accession" else CELLS) for _ in range(size)]
        for name in names
    }
    rows = [*draw(TITLES), names]
    for row in zip(*cells.values(), strict=True):
        rows += [list(row), *draw(st.sampled_from([[], [], [[]], [[""] * 4], [names]]))]
    return cells, rows + draw(st.sampled_from([[], [["Total", "", "", ""]], [["End of report"]]]))


def as_csv(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


def as_xlsx(rows):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    workbook.save(content := io.BytesIO())
    return content.getvalue()


def column(texts):
    return Column("t.csv", "value", range(len(texts)), texts)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "labels.csv"

    def saved_and_read(content):
        path.write_bytes(content)
        return read_label_table(path)

    return saved_and_read


@seeded
@given(
    tables(),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]),
    st.booleans(),
)
def test_no_way_of_saving_changes_a_cell(read, table, separator, quoting, ending, encoding, stated):
    cells, rows = table
    text = as_csv(rows, delimiter=separator, quoting=quoting, lineterminator=ending)
    assert read((f"sep={separator}{ending}" * stated + text).encode(encoding)).cells == cells


@settings(seeded, max_examples=25)
@given(tables())
def test_a_workbook_gives_the_same_cells(read, table):
    cells, rows = table
    assert read(as_xlsx(rows)).cells == cells


@seeded
@given(st.booleans(), st.floats(0, 1), st.integers(0, 9), st.binary(max_size=6))
def test_damage_never_ends_in_a_traceback(read, is_workbook, share, lost, noise):
    rows = [NAMES, ["001", "1", "é", "a,\nb"], ["002", "0", "", ""]]
    content = as_xlsx(rows) if is_workbook else as_csv(rows).encode()
    at = int(share * len(content))
    with suppress(InputError):
        table = read(content[:at] + noise + content[at + lost :])
        assert {len(texts) for texts in table.cells.values()} == {len(table.lines)}


@seeded
@given(st.dictionaries(st.from_regex("0{0,2}[1-3]", fullmatch=True), st.booleans(), min_size=1))
def test_lost_zeros_never_give_an_image_anothers_label(read, truth):
    images = {accession: facts(accession, accession=accession) for accession in truth}
    rows = [["accession", "mass"], *([int(accession), ill] for accession, ill in truth.items())]
    table = read(as_csv(rows).encode())
    if any(accession.startswith("0") for accession in truth):
        with pytest.raises(InputError, match="turned into a number"):
            label_from_table(images, table)
    else:
        cases = label_from_table(images, table).cases
        assert {case.file: yes_or_no(case.cells["mass"]) for case in cases} == truth


@seeded
@given(
    DAYS,
    st.sampled_from(["%Y-%m-%d", "%Y%m%d", "%d %b %Y", "%B %d, %Y", "%d-%b-%y"]),
    st.sampled_from(["", " %H:%M", " %I:%M:%S %p"]),
)
def test_a_date_with_one_reading_is_read(days, spelling, time):
    assert read_dates(column([day.strftime(spelling + time) for day in days])).values == days


@seeded
@given(DAYS, st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m-%d-%y", "%y/%m/%d"]))
def test_a_date_is_right_or_refused(days, spelling):
    try:
        assert read_dates(column([day.strftime(spelling) for day in days])).values == days
    except AmbiguousColumn:
        assert "%y" in spelling or all(day.day <= 12 for day in days)


@seeded
@given(
    st.lists(st.integers(-(10**10), 10**10), min_size=1, max_size=4),
    st.integers(0, 4),
    st.sampled_from([",.", ".,", " ,", "\u00a0,", "'."]),
    st.sampled_from([",", ""]),
)
def test_a_number_is_right_or_refused(wholes, decimals, marks, grouping):
    numbers = [whole / 10**decimals for whole in wholes]
    local = str.maketrans(",.", marks)
    texts = [f"{number:{grouping}.{decimals}f}".translate(local) for number in numbers]
    try:
        assert read_numbers(column(texts)).values == numbers
    except AmbiguousColumn:
        assert decimals in (0, 3)


@seeded
@given(st.lists(st.text("0123456789 .,-/:%eTyJan²٣−") | st.text(), min_size=1, max_size=4))
def test_any_text_gives_a_value_for_each_row(texts):
    for reader in (read_dates, read_numbers, read_ages, read_sexes, read_views):
        with suppress(AmbiguousColumn):
            assert len(reader(column(texts)).values) == len(texts)
    assert set(map(yes_or_no, texts)) <= {1, 0, -1, None}
