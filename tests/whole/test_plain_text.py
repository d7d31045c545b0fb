"""What users and their files say is never read as markup, SQL, a path or a terminal's order."""

import io

import pytest
from pypdf import PdfReader

from overread import InputError, Session
from overread.cli.main import main
from overread.report.document import build_pdf
from overread.report.layout import facts, judged, text
from support.pdf import pdf_text
from support.site import CARD

MARKUP = '<b>x</b> & "y"; --'
HOSTILE = [
    MARKUP,
    "'); DROP TABLE runs; --",
    "../x",
    "CON",
    '<img src="missing.png"/>',
    "&amp; &#60; <para",
    "$\\frac{ %s {0} %",
    ") Tj (\\",
]


@pytest.mark.parametrize("words", HOSTILE)
def test_every_kind_of_paragraph_prints_it_as_typed(words):
    story = [text(words), text(words, "mono"), judged("holds", words, "cell")]
    pdf = PdfReader(io.BytesIO(build_pdf([*story, facts([(words, words)])], words, words)))
    assert " ".join(pdf.pages[0].extract_text().split()).count(words) == 6
    assert pdf.metadata.title == words


def test_a_cell_longer_than_a_page_is_printed_in_full():
    pdf = PdfReader(io.BytesIO(build_pdf([facts([("Labels", "word " * 3000)])], "", "")))
    assert sum(page.extract_text().count("word") for page in pdf.pages) == 3000


def test_names_stay_text_from_import_to_report(site, tmp_path):
    label = "<i>$a_b$ & c"
    (tmp_path / "card.toml").write_text(
        f"intended_use = '{HOSTILE[4]}'\n"
        + CARD.replace("nodule =", '"nodule" =').replace("nodule", label)
    )
    (tmp_path / "labels.csv").write_text(site.table.read_text().replace("nodule", label))
    folder = tmp_path / "deep" / "workspace"
    with Session(folder, assistant="none") as session:
        session.run("model add", file=site.weights, card=tmp_path / "card.toml", name=MARKUP)
        for name in HOSTILE[1:4]:
            session.run("model add", file=site.weights, name=name)
            session.run("data add", folder=site.folder, labels=tmp_path / "labels.csv", name=name)
        context = " ".join(HOSTILE)
        subject = {"model": MARKUP, "data": HOSTILE[1], "shift": ["gaussian_noise=0.2"]}
        session.run("audit", **subject, context=context, report=tmp_path / "r.pdf", no_images=True)
        with pytest.raises(InputError, match="no audit named"):
            session.run("show", run="' OR '1'='1")
        with pytest.raises(InputError, match="no data set named"):
            session.run("data remove", name="%", yes=True)
        session.run("model remove", name="../x", yes=True)
        held = session.run("list")
    assert {each["name"] for each in held["models"]} == {MARKUP, HOSTILE[1], "CON"}
    assert {each["name"] for each in held["datasets"]} == set(HOSTILE[1:4])
    page = pdf_text(tmp_path / "r.pdf")[0]
    assert all(words in page for words in (*HOSTILE, "<i>$a"))
    assert list(folder.parent.iterdir()) == [folder]
    assert not [path for path in folder.rglob("*") if path.stem in ("x", "CON")]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["show", "\x1b[2Jrun"], "\\u001b[2Jrun"),
        (["show", "\udcff"], "not valid Unicode"),
        (["backup", "--out", "\udcff.zip"], "not valid Unicode"),
        (["backup", "--out", "a\0.zip"], "null character"),
    ],
)
def test_odd_characters_in_a_command_get_a_plain_message(tmp_path, capsys, arguments, said):
    assert main([*arguments, "--workspace", str(tmp_path)], None) == 2
    assert said in capsys.readouterr().err
