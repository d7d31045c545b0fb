"""Overlaps, corrections, the exam list and undoing."""

import random

import pytest

from overread.domain.errors import InputError

HEADER = "accession,study_date,flag"
COUNTS = ("eligible", "analysed", "failed", "indeterminate", "flagged")


def counts(answer):
    return [answer[name] for name in ("added", "corrected", "duplicates")]


def test_an_overlap_changes_no_count_however_it_is_written(feed):
    feed([HEADER + ",score", "a1,2024-03-04,1,0.912345", "A2,2024-03-05,0,0.1"])
    again = ["Score;Flag;Accession;Date", "0,912;yes;A1;4 Mar 2024", "0,1;no;A2;5 Mar 2024"]
    assert counts(feed([*again, "0,2;no;A3;6 Mar 2024"])) == [1, 0, 2]
    assert feed.totals("studies", "flagged") == [3, 1]


def test_a_correction_replaces_and_the_old_file_does_not_bring_the_old_result_back(feed):
    first = [HEADER + ",scanner", "A1,2024-03-04,1,CT1", "A2,2024-03-04,0,CT1"]
    feed(first)
    assert counts(feed([HEADER, "A1,2024-03-04,0"])) == [0, 1, 0]
    assert counts(feed(first)) == [0, 0, 2]
    assert feed.said() == {"finding": {"A1": 0, "A2": 0}}
    assert feed.results().scanner.texts() == ["CT1", "CT1"]


@pytest.mark.parametrize(
    ("column", "newer", "older"),
    [
        ("status", "corrected", "final"),
        ("status", "final", "preliminary"),
        ("is_corrected", "yes", "no"),
        ("result_time", "2024-03-04 13:00", "2024-03-04 9:00 AM"),
    ],
)
def test_the_newer_result_stands_though_it_comes_first(feed, column, newer, older):
    header = f"accession,flag,{column}"
    feed([header, f"A1,1,{newer}", f"A1,0,{older}", f"A2,1,{newer}"])
    feed([header, f"A2,0,{older}"])
    assert feed.said() == {"finding": {"A1": 1, "A2": 1}}


def test_overlapping_exports_end_as_a_plain_dictionary_would(feed):
    chance, expected, log = random.Random(4), {}, []
    for minute in range(600):
        accession, finding = f"A{chance.randrange(80)}", chance.choice(["Mass", "Nodule"])
        said = expected.setdefault(finding, {})[accession] = chance.choice([0, 1, "failed"])
        log.append(f"{accession},{finding},{said},2024-03-04 {minute // 60:02}:{minute % 60:02}")
    for start in chance.sample(range(0, 600, 100), 6) * 2:
        rows = log[start : start + 180]
        chance.shuffle(rows)
        feed(["accession,finding,flag,issued", *rows], map=["issued=issued"])
    assert feed.said() == expected


def test_a_cancelled_result_leaves_and_a_blank_overturns_nothing(feed):
    feed(["accession,flag", "A1,1", "A2,1"])
    feed(["accession,flag,status", "A1,1,cancelled", "A2,,"])
    assert feed.said() == {"finding": {"A2": 1}}


def test_an_accession_number_of_another_patient_is_refused(feed):
    feed(["accession,mrn,flag", "A1,007,1", "A2,008,1"])
    answer = feed(["accession,mrn,flag", "A1,7,1", "A2,9,0"])
    assert [at["row"] for at in answer["refused"]] == [3]
    assert feed.said() == {"finding": {"A1": 1, "A2": 1}}


def test_scores_on_another_scale_do_not_meet_the_remembered_threshold(feed):
    feed(["accession,score", "A1,0.9", "A2,0.1"], threshold=0.5)
    feed(["accession,score", "A3,0.6"])
    with pytest.raises(InputError, match="would flag the wrong studies"):
        feed(["accession,score", "A4,12", "A5,3"])
    assert feed.said() == {"finding": {"A1": 1, "A2": 0, "A3": 1}}


def test_eligible_analysed_failed_indeterminate_and_flagged_are_counted_apart(feed):
    said = ["1"] * 2 + ["0"] * 5 + ["failed"] * 3 + ["indeterminate"]
    feed([HEADER, *(f"A{at},2024-03-04,{word}" for at, word in enumerate(said))])
    assert feed.totals(*COUNTS) == [11, 7, 3, 1, 2]
    feed(["accession,date", *(f"A{at},2024-03-04" for at in range(15))], "results exams")
    assert feed.totals(*COUNTS) == [15, 7, 3, 1, 2]
    assert feed.totals("rate") == [pytest.approx(2 / 7)]


def test_an_exam_list_is_the_denominator_of_a_feed_of_positives(feed):
    positives = feed([HEADER, *(f"A{at},2024-03-04,1" for at in range(3))])
    assert any("only positives" in note for note in positives["warnings"])
    exams = ["accession,date,status", *(f"A{at},2024-03-04,Completed" for at in range(20))]
    exams += ["B1,2024-03-04,Cancelled", "B2,2024-03-04,No show", "A5,2024-03-04,Completed"]
    feed(exams, "results exams", positives_only=True)
    assert feed.totals("eligible", "flagged", "rate") == [20, 3, pytest.approx(0.15)]


def test_undoing_takes_back_corrections_and_thresholds_one_import_at_a_time(feed):
    feed(["accession,score", "A1,0.6", "A2,0.1"], threshold=0.5)
    feed(["accession,score", "A1,0.6", "A2,0.9", "A3,0.1"], threshold=0.7)
    feed(["accession,score", "A4,0.6"], dry_run=True)
    assert feed.said() == {"finding": {"A1": 0, "A2": 1, "A3": 0}}
    with pytest.raises(InputError, match="Only the latest"):
        feed.run("results undo", number=1, yes=True)
    feed.run("results undo", yes=True)
    assert feed.said() == {"finding": {"A1": 1, "A2": 0}}
    assert feed.session.run("tool show", name=feed.tool)["findings"] == {"finding": 0.5}
    history = feed.run("results history")["imports"]
    assert [(at["number"], bool(at["undone_at"])) for at in history] == [(2, True), (1, False)]
    feed.run("results undo", yes=True)
    assert feed.said() == {}
    with pytest.raises(InputError, match="no import to take back"):
        feed.run("results undo", yes=True)
