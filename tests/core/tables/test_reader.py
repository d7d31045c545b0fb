import openpyxl
import pytest

from overread.domain.errors import InputError
from overread.tables.join import read_label_table

CLEAN = "accession,Größe,effusion\n0012,klein,1\n0013,groß,0\n"
ROWS = [
    {"accession": "0012", "Größe": "klein", "effusion": "1"},
    {"accession": "0013", "Größe": "groß", "effusion": "0"},
]
SAVED = {
    "plain": CLEAN.encode(),
    "mark and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old Mac": CLEAN.replace("\n", "\r").encode(),
    "German Excel": CLEAN.replace(",", ";").encode("cp1252"),
    "Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "stated separator": ("sep=|\n" + CLEAN.replace(",", "|")).encode(),
    "title and gaps": ("Export, March\n\n" + CLEAN.replace("\n", "\n,,\n")).encode(),
    "padded": CLEAN.replace(",", " , ").replace("\n", ",\n").encode(),
    "guarded zeros": CLEAN.replace("0012", '="0012"').replace("0013", "'0013").encode(),
    "header again": CLEAN.replace("0013", "accession,Größe,effusion\n0013").encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_each_way_of_saving_gives_the_same_rows(tmp_path, form):
    (path := tmp_path / "labels.csv").write_bytes(SAVED[form])
    assert [row.cells for row in read_label_table(path).rows] == ROWS


def test_a_workbook_with_a_cover_sheet(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Notes on this export"])
    sheet = workbook.create_sheet()
    for row in (["Title"], [], list(ROWS[0]), ["0012", "klein", 1], ["0013", "groß", 0.0]):
        sheet.append(row)
    workbook.save(path := tmp_path / "labels.xlsx")
    table = read_label_table(path)
    assert [(row.line, row.cells) for row in table.rows] == [(4, ROWS[0]), (5, ROWS[1])]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"file,effusion\n", "no rows"),
        (b"name,effusion\na,1\n", "no header row with a column that names each image"),
        (b"file,mass,Mass\na,1,0\n", "two columns named 'mass'"),
        (b"file,note,mass\na,left, small,1\n", "Line 2 .* 4 cells"),
        (b'file,note\na,ok\nb,"open\nc,lost\n', "line 3 .* never closed"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a table"),
    ],
)
def test_a_table_that_cannot_be_trusted_names_the_cause(tmp_path, content, cause):
    (path := tmp_path / "labels.csv").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_label_table(path)
