import gzip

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
    "UTF-16 without a mark": CLEAN.encode("utf-16-le"),
    "big-endian without a mark": CLEAN.encode("utf-16-be"),
    "UTF-32": CLEAN.encode("utf-32"),
    "DOS": CLEAN.encode("cp850") + b"\x1a",
    "two encodings": CLEAN.encode().replace("groß".encode(), "groß".encode("cp1252")),
    "stated and padded": ("\ufeffSEP=;;;\r\n" + CLEAN.replace(",", ";")).encode(),
    "commas in the titles": ("a, b\n" * 9 + CLEAN.replace(",", ";")).encode(),
    "export details": ("File:,export 12,by ward\nDate:,2024-01-31\n" + CLEAN).encode(),
    "totals and notes": (CLEAN + "Total,,1\n\nNote: 1, 0, blank, or -1\nEnd of report").encode(),
    "database console": (CLEAN.replace("\n", "\n---,---,---\n", 1) + "(2 rows affected)").encode(),
    "invisible": CLEAN.replace("0012", "\u202a00\u200b12\u00a0").replace("ein", "ein\0").encode(),
    "decomposed": CLEAN.replace("ö", "o\u0308").encode(),
    "group above": (",Findings,\n" + CLEAN).encode(),
    "group beside": CLEAN.replace("Größe,effusion", "Findings,\n,Größe,effusion").encode(),
    "pages": ("Ward list\n" + CLEAN)
    .replace("0013", "Ward list\nACCESSION,größe,Effusion\n0013")
    .encode(),
    "header again": CLEAN.replace("0013", "accession,Größe,effusion\n0013").encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_each_way_of_saving_gives_the_same_rows(tmp_path, form):
    (path := tmp_path / "labels.csv").write_bytes(SAVED[form])
    assert [row.cells for row in read_label_table(path).rows] == ROWS


@pytest.mark.parametrize(
    ("word", "encoding"),
    [
        ("Épanchement pleural à gauche", "cp1252"),
        ("Muñoz, 3 µm – “dense”", "cp1252"),
        ("złamanie żebra, płyn w opłucnej", "cp1250"),
        ("пневмония", "cp1251"),
        ("ЛОЖЬ", "cp1251"),
        ("YANLIŞ", "cp1254"),
        ("右下肺野に肺炎の疑いがあります", "cp932"),
        ("阳性", "cp936"),
        ("正常 肺炎", "cp936"),
        ("오른쪽 폐렴이 의심됩니다", "cp949"),
    ],
)
def test_windows_code_pages(tmp_path, word, encoding):
    (path := tmp_path / "labels.csv").write_bytes(f"file;note\na;{word}\n".encode(encoding))
    table = read_label_table(path)
    assert table.cells["note"] == [word]
    assert len(table.warnings) == (encoding != "cp1252")


def test_the_computers_own_code_page_decides_what_the_words_cannot(tmp_path, monkeypatch):
    monkeypatch.setattr("locale.getencoding", lambda: "cp1250")
    (path := tmp_path / "labels.csv").write_bytes("file;note\na;řez\n".encode("cp1250"))
    assert read_label_table(path).cells["note"] == ["řez"]


def test_lines_are_numbered_as_an_editor_shows_them(tmp_path):
    text = 'sep=,\r\nfile,note\r\n\r\na,"two\r\nlines, 5"" wide"\r\nb,5" wide\r\n'
    (path := tmp_path / "labels.csv").write_bytes(text.encode())
    table = read_label_table(path)
    assert list(table.lines) == [4, 6]
    assert table.cells["note"] == ['two\r\nlines, 5" wide', '5" wide']


def test_data_that_sounds_like_a_total_or_a_note_is_kept(tmp_path):
    text = "kind,file,x\nTotal,a,1\n,total.png,\n,my first film.png,\n# 3 of 4,b,0\n"
    (path := tmp_path / "labels.csv").write_text(text)
    assert read_label_table(path).cells["file"] == ["a", "total.png", "my first film.png", "b"]


def test_a_short_row_is_reported(tmp_path):
    (path := tmp_path / "labels.csv").write_text("file,mass,effusion\na,1,0\nb,1")
    table = read_label_table(path)
    assert table.cells["effusion"] == ["0", ""]
    assert "fewer cells than the header, the first on line 3" in table.warnings[0]


def test_a_file_over_the_size_limit_is_not_opened(tmp_path):
    with (path := tmp_path / "labels.csv").open("wb") as stream:
        stream.truncate(1_000_000_001)
    with pytest.raises(InputError, match="limit of 1,000,000,000 bytes"):
        read_label_table(path)


@pytest.mark.parametrize(
    ("row", "times", "cause"),
    [
        ("a,1\n", 5_000_001, "5,000,000 lines"),
        ("," * 99 + "\n", 510_000, "50,000,000 cells"),
        ("a", 140_000, "Line 2 .* 131,072 characters"),
    ],
    ids=["lines", "cells", "characters"],
)
def test_limits(tmp_path, row, times, cause):
    (path := tmp_path / "labels.csv").write_text("file,mass\n" + row * times)
    with pytest.raises(InputError, match=cause):
        read_label_table(path)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"file,effusion\n", "no rows"),
        (b"name,effusion\na,1\n", "no header row with a column that names each image"),
        (b"file,mass,Mass\na,1,0\n", "two columns named 'mass'"),
        (b"file,note,mass\na,left, small,1\n", "Line 2 .* 4 cells"),
        (b'file,note\na,ok\nb,"open\nc,lost\n', "line 3 .* never closed"),
        (b'file,note\na,"open\nb,lost\nc,"again\n', "line 2 .* never closed"),
        (b'file,mass\na,1\nb,"\nc,"\n', "line 3 .* never closed"),
        (b"file,age,mass,cyst\na,54,1,0,\nb,60,1,\n", "Line 2 .* 5 cells"),
        (b"file,mass,cyst\na,1,0\nfile,cyst,mass\nb,1,0\n", "a different one on line 3"),
        (b"file,mass,cyst\na,1,0\nmass,cyst,file\n1,0,b\n", "a different one on line 3"),
        (b"file,mass\na,1\n\nfile,cyst\nb,1\n", "a different one on line 4"),
        (b'"file,mass"\n"a,1"\n', "one cell, 'file,mass'"),
        (b"file,mass\na.p\0\0\0ng,1\n", "damaged"),
        ("file,mass\na,1\n".encode("utf-16")[:-1], "cut short"),
        (b"file" + b"".join(b",c%d" % at for at in range(2000)), "2,000 columns"),
        (b"<html><table><tr><td>file", "web page"),
        (gzip.compress(b"file,mass", mtime=0), "compressed"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a table"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_table_that_cannot_be_trusted_names_the_cause(tmp_path, content, cause):
    (path := tmp_path / "labels.csv").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_label_table(path)
