import re
import zipfile
from datetime import date, datetime

import openpyxl
import pytest

from overread.domain.errors import InputError
from overread.tables import limits, xlsx_parts
from overread.tables.dates import read_dates
from overread.tables.join import read_label_table
from overread.tables.numbers import read_numbers

DATA = [["file", "mass"], ["0012", 1], ["0013", 0.0]]
CELLS = {"file": ["0012", "0013"], "mass": ["1", "0"]}


@pytest.fixture
def save(tmp_path):
    def saved(hidden=(), merged=(), stray=None, edit=lambda xml: xml, **sheets):
        workbook = openpyxl.Workbook()
        workbook.remove(workbook.active)
        for title, rows in sheets.items():
            sheet = workbook.create_sheet(title)
            sheet.sheet_state = "hidden" if title in hidden else "visible"
            for row in rows:
                sheet.append(row)
            for cells in merged:
                sheet.merge_cells(cells)
            if stray:
                sheet[stray] = "x"
        workbook.save(plain := tmp_path / "plain.xlsx")
        path = tmp_path / "labels.xlsx"
        with zipfile.ZipFile(plain) as source, zipfile.ZipFile(path, "w") as target:
            for name in source.namelist():
                text = source.read(name).decode()
                target.writestr(name, edit(text) if "worksheets/" in name else text)
        return path

    return saved


def test_a_table_below_a_title_and_beside_a_remark(save):
    rows = [[], [None, "Title"], *([None, *row] for row in DATA), [None, "Total", "=SUM(C4:C5)"]]
    table = read_label_table(save(Cover=[["Notes"]], Empty=[], Data=rows, stray="F4"))
    assert (list(table.lines), table.cells) == ([4, 5], CELLS)


def test_hidden_sheets_copies_and_codebooks_are_passed_over(save):
    codebook = [["Column", "Meaning"], ["file", "the name of the image"], ["mass", "1 if seen"]]
    path = save(Key=codebook, Old=[DATA[0], ["0012", 0]], Data=DATA, Copy=DATA, hidden=["Old"])
    assert read_label_table(path).cells == CELLS


def test_two_sheets_of_data_need_a_choice(save):
    path = save(First=[DATA[0], ["0012", 0]], Second=DATA)
    with pytest.raises(InputError, match="2 sheets of data: 'First' and 'Second'"):
        read_label_table(path)
    assert read_label_table(path, "second").cells == CELLS
    with pytest.raises(InputError, match="It has: First, Second"):
        read_label_table(path, "Third")


def test_a_hidden_table_is_named(save):
    with pytest.raises(InputError, match="Hidden sheets are not read: Data"):
        read_label_table(save(Cover=[["Notes"]], Data=DATA, hidden=["Data"]))


def test_a_merged_cell_speaks_for_its_rows_but_not_for_its_columns(save):
    rows = [["file", "Findings"], [None, "mass", "cyst"], ["a", 1, 0], ["b", None, 1], ["c", 0]]
    table = read_label_table(save(Data=rows, merged=["A1:A2", "B1:C1", "B3:B4", "B5:C5"]))
    assert table.cells == {"file": ["a", "b", "c"], "mass": ["1", "1", "0"], "cyst": ["0", "1", ""]}


@pytest.mark.parametrize("prefix", ["", "x:"])
def test_formulas_and_errors(save, monkeypatch, prefix):
    def calculated(xml):
        xml = re.sub(r"<f>1\+0</f><v ?/?>(</v>)?", "<f>1+0</f><v>1</v>", xml)
        xml = xml.replace("xmlns=", "xmlns:x=") if prefix else xml
        return re.sub(r"<(/?)(?=\w)", rf"<\1{prefix}", xml)

    monkeypatch.setattr(xlsx_parts, "_CHUNK_BYTES", 500)
    rows = [["file", "mass"], *[['="0012"', "=1+0"], ["b", "#DIV/0!"]] * 20]
    table = read_label_table(save(Data=rows, edit=calculated))
    assert table.cells == {"file": ["0012", "b"] * 20, "mass": ["1", "#DIV/0!"] * 20}


@pytest.mark.parametrize("result", ["<v/>", "<v>0</v>"])
def test_a_formula_that_was_never_calculated_is_not_a_blank_or_a_no(save, result):
    def stored(xml):
        return re.sub(r"</f><v ?/?>(</v>)?", f"</f>{result}", xml)

    with pytest.raises(InputError, match=r"Line 4 .* 'mass' that was never calculated"):
        read_label_table(save(Data=[*DATA, ["c", "=1+0"]], edit=stored))


def test_stored_numbers_and_dates_are_not_ambiguous(save):
    rows = [
        ["accession", "score", "day"],
        [123456789012345, 1.234, date(2024, 2, 1)],
        [1234567890123456, "0,5", datetime(2024, 3, 4, 23, 59)],
    ]
    table = read_label_table(save(Data=rows))
    assert table.cells["accession"] == ["123456789012345", "1.234568E+15"]
    assert read_numbers(table.column("score")).values == [1.234, 0.5]
    assert read_dates(table.column("day")).values == [date(2024, 2, 1), date(2024, 3, 4)]


def test_a_stray_cell_in_the_far_corner_does_not_exhaust_memory(save):
    with pytest.raises(InputError, match=r"row 1,048,576 .* stray cell"):
        read_label_table(save(Data=DATA, stray="XFD1048576"))


def test_formatting_in_the_far_corner_is_harmless(save):
    def formatted(xml):
        far = '<row r="1048576"><c r="XFD1048576" s="0"/></row>'
        return xml.replace("</sheetData>", f"{far}</sheetData>")

    assert read_label_table(save(Data=DATA, edit=formatted)).cells == CELLS


def test_the_limit_on_unpacked_size(save, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="limit of 1,000 bytes unpacked"):
        read_label_table(save(Data=DATA))
