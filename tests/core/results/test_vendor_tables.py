"""The same few studies, as different vendors and people write them."""

import csv
import os
from datetime import datetime

import numpy as np
import openpyxl
import pytest

from overread.domain.errors import InputError
from overread.domain.imports import Statuses
from overread.tables import body, packed, workbook, xlsx_slices
from support.shared import shared

ONE = {"finding": {"A1": 1, "A2": 0}}
TWO = {"Nodule": {"A1": 1, "A2": 0}, "Effusion": {"A1": 0, "A2": 0}}
FAILED = {"finding": {"A1": 1, "A2": "failed"}}
TABLES = [
    ("accession,flag / A1,1.0 / A2,0.0", ONE),
    ("Acc #;AI Positive?;Rad Positive? / A1;Y;N / A2;N;Y", ONE),
    ("Zugangsnummer;KI-Ergebnis / A1;auffällig / A2;unauffällig", ONE),
    ("Weekly export / Accession No.\tResult / A1\tPositive (93%) / A2\tNEG / Total\t2", ONE),
    ("accession,result / A1,P / A2,N", ONE),
    ("accession,status / A1,Positive / A2,Negative", ONE),
    ("accession,outcome / A1,Detected / A2,Not detected", ONE),
    ("accession,score,threshold / A1,0.3,0.3 / A2,0.4,0.6", ONE),
    ("accession,score,above_threshold / A1,0.3,TRUE / A2,0.1,FALSE", ONE),
    ("accession,side,flag / A1,L,1 / A1,R,0 / A2,L,1 / A2,R,0 / A2,L,0", ONE),
    ("accession,n_findings,ai_result / A1,2,Abnormal / A2,0,Normal", ONE),
    ("accession,result / A1,ICH suspected / A2,No ICH", {"ICH": ONE["finding"]}),
    ("accession,Nodule,Effusion / A1,yes,no / A2,no,no", TWO),
    ("accession,Nodule_flag,Effusion_flag,Nodule_truth / A1,1,0,0 / A2,0,0,1", TWO),
    ("accession,findings / A1,Nodule|Effusion / A2,No finding", TWO | {"Effusion": TWO["Nodule"]}),
    ("id,algorithm,result / A1,Nodule,1 / A1,Effusion,0 / A2,nodule,0 / A2,Effusion,0", TWO),
    ("acc,finding,status / A1,Nodule,present / A2,Nodule,absent", {"Nodule": TWO["Nodule"]}),
    ("acc,finding,flag / A1,Nodule,1 / A2,No nodule,0", {"Nodule": TWO["Nodule"]}),
    ("accession,flag / A1,1 / A2,ERROR: timeout", FAILED),
    ("accession,flag,ai_status / A1,1,Flagged / A2,0,Failed", FAILED),
    ("accession,flag,processing_status / A1,1,200 / A2,0,500", FAILED),
    ("accession,flag,status,error / A1,1,final,no error / A2,0,final,bad view", FAILED),
    ("accession,flag,eligible,analysed / A1,1,y,y / A2,0,y,n / A3,0,n,n", FAILED),
    (
        "accession,flag / A1,equivocal / A2,",
        {"finding": {"A1": "indeterminate", "A2": "no result"}},
    ),
]


@pytest.mark.parametrize(("table", "expected"), TABLES)
def test_flags_are_read_unaided(feed, table, expected):
    assert not feed(table.split(" / "))["refused"]
    assert feed.said() == expected


@pytest.mark.parametrize(
    ("table", "threshold", "expected"),
    [
        ("accession,score / A1,0.5 / A2,4.9e-01", 0.5, ONE),
        ("accession;Wahrscheinlichkeit / A1;0,91 / A2;0,11", "0,5", ONE),
        ("accession,probability / A1,91% / A2,11%", 0.5, ONE),
        ("accession,prob_0,prob_1 / A1,0.1,0.9 / A2,0.8,0.2", 0.5, ONE),
        ("accession,score / A1,0.9 / A2,-1", 0.5, FAILED),
        (
            "acc,prediction,confidence / A1,Nodule,0.8 / A2,Normal,0.9",
            0.5,
            {"Nodule": ONE["finding"]},
        ),
        ("acc,finding,score / A1,Nodule,0.9 / A2,No nodule,0.8", 0.5, {"Nodule": ONE["finding"]}),
        (
            "acc,finding,score / A1,Nodule,0.8 / A1,Normal,0.2 / A2,Nodule,0.1 / A2,Normal,0.9",
            0.5,
            {"Nodule": ONE["finding"]},
        ),
        ("accession,flag,score / A1,1,0.2 / A2,0,0.9", 0.5, ONE),
        ("accession,AI score,Nodule,Effusion / A1,93.2,93.2,1.5 / A2,9.1,9.1,0.5", 15, TWO),
        ("acc,p_Nodule,p_Effusion / A1,0.3,0.3 / A2,0.1,0.1", ["0.5", "nodule=0.2"], TWO),
    ],
)
def test_scores_become_flags_unless_the_tool_gave_its_own(feed, table, threshold, expected):
    assert not feed(table.split(" / "), threshold=threshold)["refused"]
    assert feed.said() == expected


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("ref,flag / A1,1", "--map accession=COLUMN"),
        ("accession,priority / A1,High", "--map flag=COLUMN"),
        ("accession,result,ai_flag / A1,1,0", "could each be the flag"),
        ("accession,Finding 1,Score 1 / A1,Nodule,0.9", "results of several"),
        ("accession,flag,status / A1,0,X1 / A2,0,X2 / A3,0,failed", "tells of failures"),
        ("accession;score / A1;1,250", "--decimal-mark"),
        ("accession,date,flag / A1,13/01/2024,1 / A2,01/13/2024,0", "mixes orders"),
        ("accession,flag", "no rows"),
        ("accession,flag / B1,1" + " / A1,2" * 10, "'2' in 10 rows"),
    ],
)
def test_a_doubt_stops_the_import_and_makes_no_tool(feed, table, cause):
    with pytest.raises(InputError, match=cause):
        feed(table.split(" / "))
    assert feed.tool not in [tool["name"] for tool in feed.session.run("tool list")["tools"]]


@pytest.mark.parametrize(("unit", "wrong", "right"), [("%", 50, 0.5), ("", 0.5, 50)])
def test_a_threshold_on_another_scale_is_refused(feed, unit, wrong, right):
    table = ["accession,score", *(f"A{at},{at * 4}{unit}" for at in range(1, 21))]
    with pytest.raises(InputError, match=f"such as --threshold {right}"):
        feed(table, threshold=wrong)
    assert feed(table, threshold=right)["statuses"]["flagged"] == 8


@pytest.mark.parametrize(("answer", "flag"), [("parts", 1), ("corrections", 0)])
def test_many_unmarked_rows_for_one_study_are_asked_about_once(feed, answer, flag):
    def table(letter):
        return ["accession,flag", *(f"{letter}{at},{of}" for at in range(20) for of in (1, 0))]

    with pytest.raises(InputError, match="--repeats parts"):
        feed(table("A"))
    feed(table("A"), repeats=answer)
    feed(table("B"))
    assert list(feed.said()["finding"].values()) == [flag] * 40


def test_a_folder_of_tables_goes_oldest_first_and_stops_at_a_doubt(feed, tmp_path):
    def save(name, time, *rows):
        (tmp_path / name).write_text("\n".join(["accession,date,flag", *rows]))
        os.utime(tmp_path / name, (time, time))

    save("z.csv", 1, "A1,2024-01-01,0", "A2,2024-01-01,0", ",2024-01-01,1")
    save("a.csv", 2, "A1,2024-01-01,1", "A2,2024-01-01,0")
    answer = feed(tmp_path)
    assert [answer[at] for at in ("added", "corrected", "duplicates")] == [2, 1, 1]
    assert [(at["file"], at["row"]) for at in answer["refused"]] == [("z.csv", 4)]
    save("b.csv", 3, "A3,01/02/2024,1")
    with pytest.raises(InputError, match=r"b.csv, with 2 older tables imported.*--date-order"):
        feed(tmp_path)
    assert feed.said() == ONE


def test_scores_without_a_threshold_do_not_read_as_none_flagged(feed):
    statuses = Statuses(**feed(["accession,score", "A1,0.9", "A2,"])["statuses"])
    assert statuses.summary() == "1 analysed (1 awaiting a threshold), 1 with no result"


def test_a_placeholder_date_is_refused_but_shifted_dates_are_not(feed):
    days = ["2024-03-01", "1970-01-01", "2024-03-02", "2199-12-31", "2024-03-03"]
    answer = feed(["accession,date,flag", *(f"A{at},{day},0" for at, day in enumerate(days))])
    assert [at["row"] for at in answer["refused"]] == [3, 5]
    assert feed(["accession,date,flag", "B1,2150-01-01,0", "B2,2180-01-01,1"])["added"] == 2


def test_a_confidence_in_the_answer_is_not_silently_taken_for_a_score(feed):
    def notes(score_of_negatives):
        rows = [f"A{at},{at < 5},{0.9 if at < 5 else score_of_negatives}" for at in range(30)]
        return " ".join(feed(["accession,prediction,confidence", *rows], dry_run=True)["warnings"])

    assert "confidence in its answer" in notes(0.97)
    assert "confidence in its answer" not in notes(0.03)


@pytest.mark.parametrize(
    ("places", "field"), [("ED IP", "patient_class"), ("North South", "site"), ("left right", None)]
)
def test_a_location_is_told_by_what_it_holds(feed, places, field):
    rows = [f"A{number},1,{place}" for number, place in enumerate(places.split())]
    mapping = feed(["accession,flag,Location", *rows])["mapping"]
    assert {column: name for name, column in mapping.items()}.get("Location") == field


@pytest.mark.parametrize(
    "damaged",
    ["1.23E+11", "1,23457E+11", "123,456,789", "120 001", "12-Mar", "Mar-24", "03/12/2024", ""],
)
def test_a_mangled_accession_number_is_refused_by_its_row(feed, damaged):
    answer = feed(["accession;flag", "24-1001;1", f"{damaged};1", "MAR-2401;0"])
    assert [(at["row"], "accession" in at["reason"]) for at in answer["refused"]] == [(3, True)]
    assert feed.said() == {"finding": {"24-1001": 1, "MAR-2401": 0}}


def test_lost_zeros_show_beside_the_other_numbers_and_the_stored_ones(feed):
    first = feed(["accession,flag", "0012345,1", "0012346,0", "12347,0"])
    assert [at["row"] for at in first["refused"]] == [4]
    again = feed(["accession,flag", "12345,1", "9912345,0"])
    assert ([at["row"] for at in again["refused"]], again["added"]) == ([2], 1)
    assert feed(["accession,flag", "12347,0"], as_written=True)["added"] == 1


def test_the_order_of_day_and_month_is_asked_once_and_can_be_put_right(feed):
    table = ["accession,date,flag", "A1,01/02/2024,1"]
    with pytest.raises(InputError, match="--date-order day_first or month_first"):
        feed(table)
    feed(table, date_order="month_first")
    assert feed.days() == ["2024-01-02"]
    assert feed(table, date_order="day_first")["corrected"] == 1
    feed(["accession,date,flag", "A2,03/04/2024 17:05,1"])
    assert feed.days() == ["2024-02-01", "2024-04-03"]


def test_a_mapping_is_remembered_for_its_tool_alone(feed):
    feed(["ref,call,opinion", "A1,1,0"], map={"accession": "ref", "flag": "opinion"})
    feed(["Opinion,REF,call", "1,A2,0"])
    assert feed.said() == {"finding": {"A1": 0, "A2": 1}}
    feed.tool = "another"
    with pytest.raises(InputError, match="accession"):
        feed(["ref,call,opinion", "A1,1,0"])


def test_a_workbook_keeps_its_types_and_its_sheet_is_remembered(feed, tmp_path):
    book = openpyxl.Workbook()
    for sheet, first in ((book.active, 1), (book.create_sheet("March"), 123456789012)):
        sheet.append(["Accession", "Exam date", "Score", "Flag"])
        sheet.append([first, datetime(2024, 3, 1, 23, 59), 1.125, True])
        sheet.append([datetime(2024, 3, 12), datetime(2024, 3, 2), 0.5, False])
        sheet.append([1.2345678901234568e17, datetime(2024, 3, 2), 0.5, False])
    book.save(path := tmp_path / "feed.xlsx")
    with pytest.raises(InputError, match="2 sheets of data"):
        feed(path)
    assert [at["row"] for at in feed(path, sheet="March")["refused"]] == [3, 4]
    assert feed(path)["duplicates"] == 1
    assert feed.said() == {"finding": {"123456789012": 1}}
    assert (feed.days(), feed.results().score.tolist()) == (["2024-03-01"], [1.125])


def test_a_long_workbook_is_read_in_slices_and_packed_without_loss(feed, tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "_LINES_LOADED_WHOLE", 10)
    monkeypatch.setattr(xlsx_slices, "SLICE_BYTES", 2000)
    for module in (body, packed):
        monkeypatch.setattr(module, "CHUNK_ROWS", 16)
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.append([None, "Accession", "Date", "Score", "Site"])
    scores = [1.125 + at for at in range(100)]
    for at, score in enumerate(scores):
        sheet.append([None, f"A{at}", datetime(2024, 1, 1 + at % 28), score, "North"])
    sheet["D72"] = "high"
    sheet.merge_cells("E2:E101")
    book.save(path := tmp_path / "long.xlsx")
    assert [at["row"] for at in feed(path)["refused"]] == [72]
    kept, rows = [at for at in range(100) if at != 70], feed.results()
    assert rows.accession.texts() == [f"A{at}" for at in kept]
    assert rows.score.tolist() == [scores[at] for at in kept]
    assert feed.days() == [f"2024-01-{1 + at % 28:02}" for at in kept]
    assert rows.site.used() == ["North"]


def test_a_published_table_of_scores_imports_unaided(feed):
    path = shared("data/chexnet-scores/predictions.csv")
    with path.open() as file:
        published = list(csv.DictReader(file))
    answer = feed(path)
    assert (answer["added"], answer["refused"]) == (22_433 * 14, [])
    rows = feed.results().of_finding("Pleural_Thickening")
    assert rows.accession.texts() == [at["Image Index"] for at in published]
    assert np.array_equal(rows.score, [float(at["prob_Pleural_Thickening"]) for at in published])
