"""`results import` of messages, from the files to what is stored."""

import zipfile

import pytest

from overread import Session
from overread.domain.errors import InputError
from support.oru import message, msh, obr, obx, result, segment, standing
from support.structured import (
    ABSENT,
    NODULE,
    PRESENCE,
    PRESENT,
    group,
    measurement_report,
    probability,
    saved,
)

PTX, FINDING = "PTX^Pneumothorax^L", "121071^Finding^DCM"


@pytest.fixture
def own(tmp_path):
    with Session(tmp_path / "workspace") as session:
        yield session


@pytest.fixture
def take(own, tmp_path):
    def imported(*texts, **options):
        (path := tmp_path / "feed.txt").write_text("".join(texts), newline="")
        return own.run("results import", file=path, tool="T", **options)

    return imported


def counts(answer):
    return answer["added"], answer["duplicates"], answer["corrected"]


def test_a_second_import_changes_nothing_and_a_correction_replaces(own, take):
    first = result("A1"), result("A2", "NEG"), result("A3", "L3")
    answer = take(*first)
    assert counts(answer) == (2, 0, 0)
    assert answer["mapping"] == {"accession": "OBR-3", "flag:Pneumothorax": "Pneumothorax (L:PTX)"}
    assert [each["file"] for each in answer["refused"]] == ["feed.txt, message 3"]
    assert counts(take(*first)) == (0, 2, 0)
    assert counts(take(result("A1", "NEG", "20240306", "C"))) == (0, 0, 1)
    assert counts(take(*first)) == (0, 2, 0)
    assert standing(own) == {("A1", "Pneumothorax"): 0, ("A2", "Pneumothorax"): 0}


@pytest.mark.parametrize("together", [True, False])
@pytest.mark.parametrize(
    ("first", "second", "flag"),
    [
        (("POS", "202403051000", "P"), ("NEG", "202403051100", "F"), 0),
        (("NEG", "202403051000", "F"), ("POS", "202403051100", "P"), 0),
        (("NEG", "202403051000", "C"), ("POS", "202403051100", "F"), 0),
        (("POS", "202403051000", "F"), ("NEG", "202403050900", "C"), 0),
        (("NEG", "202403050930+0000", "F"), ("POS", "202403051015+0100", "F"), 0),
        (("POS", "202403051000", "F"), ("POS", "202403051100", "W"), None),
        (("POS", "202403051000", "F"), ("", "202403051100", "D"), None),
        (("", "202403051000", "X"), ("POS", "202403051100", "F"), 1),
    ],
)
def test_which_of_two_messages_stands(own, take, first, second, flag, together):
    texts = [result("A1", *first), result("A1", *second)]
    for part in [texts] if together else [texts[:1], texts[1:]]:
        take(*part)
    assert standing(own).get(("A1", "Pneumothorax")) == flag


def test_a_stored_result_that_a_correction_omits_is_pointed_out(take):
    take(message(obr(), obx("ST", PTX, "POS"), obx("ST", "NOD^Nodule", "POS")))
    notes = take(result("A1", "NEG", "20240306", "C"))["warnings"]
    assert any("silent on 1 stored result of their studies (Nodule)" in note for note in notes)


def test_a_mapping_is_remembered_until_its_import_is_undone(own, take):
    def study(accession, grade):
        scanner = segment("ZAI", _2=f"x^DR-{accession}")
        grades = obx("CE", PTX, grade), obx("ST", "CR^Critical result", "Y")
        return message(obr("F" + accession, _2=accession), *grades, scanner)

    said = ["finding:Air=PTX", "present=G3", "absent=Low", "accession=OBR-2", "scanner=ZAI-2.2"]
    take(study("1", "G3^High"), study("2", "G1^Low"), map=said, ignore=["CR"])
    answer = take(study("3", "G3^High"))
    assert standing(own) == {("1", "Air"): 1, ("2", "Air"): 0, ("3", "Air"): 1}
    assert (answer["mapping"]["flag:Air"], answer["unused"]) == ("PTX", ["CR"])
    assert take(study("4", "G1^Low"), dry_run=True)["preview"][0]["scanner"] == "DR-4"
    for _ in range(2):
        own.run("results undo", tool="T", yes=True)
    assert list(take(study("5", "POS"))["findings"]) == ["Pneumothorax", "Critical"]


@pytest.mark.parametrize("said", ["finding:Air=PXT", "present=G3", "scanner=OBR-40", "age=PID-7"])
def test_a_mapping_that_fits_nothing_is_refused(take, said):
    with pytest.raises(InputError, match=said.partition("=")[2]):
        take(result(), map=[said])


@pytest.mark.parametrize(
    ("name", "stored"),
    [("Pneumothorax", {"Pneumothorax": 0}), ("Tube", {"Pneumothorax": 1, "Tube": 0})],
)
def test_the_user_says_whose_verdict_stands_beside_a_listed_finding(own, take, name, stored):
    take(
        message(obr(), obx("CE", FINDING, PTX), obx("ST", "X1^Befund", "NEG")),
        map=[f"flag:{name}=X1"],
    )
    assert standing(own) == {("A1", finding): flag for finding, flag in stored.items()}


def test_an_ignored_finding_gathers_no_negatives(own, take):
    def listed(accession, finding):
        return message(obr(accession), obx("CE", FINDING, finding))

    take(listed("A1", PTX), listed("A2", "NOD^Nodule^L"))
    take(listed("A3", PTX), listed("A4", "17621005^Normal^SCT"), ignore=["PTX"])
    assert standing(own) == {("A1", "Pneumothorax"): 1, ("A2", "Nodule"): 1, ("A4", "Nodule"): 0}


def test_what_a_batch_showed_holds_for_a_single_message(own, take):
    def study(at, value):
        order = obr(f"A{at}", _18="ROOM1")
        return message(segment("PID", _3=f"P{at}"), order, obx("NM", PTX, value))

    take(study(1, "0"), study(2, "1"), study(3, "0"))
    take(study(4, "1"))
    assert standing(own) == {(f"A{at}", "Pneumothorax"): 1 - at % 2 for at in range(1, 5)}


def test_a_result_without_a_finding_can_be_given_one(own, take):
    def study(accession, score):
        return message(obr(accession), obx("NM", "AI_SCORE", score))

    take(study("A1", "0.7"), finding="Bleed", threshold=0.5)
    take(study("A2", "0.2"))
    assert standing(own) == {("A1", "Bleed"): 1, ("A2", "Bleed"): 0}


def test_a_folder_of_reports_messages_and_other_files(own, tmp_path):
    def report(accession, presence, **options):
        said = group(NODULE, probability(0.5), said=[(PRESENCE, presence)])
        return measurement_report(said, accession=accession, **options)

    (folder := tmp_path / "feed").mkdir()
    first = report("S1", PRESENT)
    (folder / "one").write_bytes(saved(first))
    (folder / "cut.dcm").write_bytes(saved(report("S3", ABSENT))[:-40])
    (folder / "notes.pdf").write_bytes(b"%PDF-1.4")
    (folder / "ack.hl7").write_text(message(header=msh(_9="ACK")))
    with zipfile.ZipFile(folder / "more.zip", "w") as archive:
        archive.writestr("two.dcm", saved(report("S2", ABSENT)))
        archive.writestr("three.hl7", result("H1"))
    answer = own.run("results import", file=folder, tool="T", map=["scanner=StationName"])
    assert answer["mapping"]["flag:Nodule"] == "Nodule (SCT:27925004)"
    assert [each["file"] for each in answer["refused"]] == ["cut.dcm"]
    assert {each["file"] for each in answer["skipped"]} == {"notes.pdf", "ack.hl7, message 1"}
    (tmp_path / "later.dcm").write_bytes(saved(report("S1", ABSENT, previous_versions=[first])))
    later = own.run("results import", file=tmp_path / "later.dcm", tool="T", dry_run=True)
    assert later["preview"][0]["scanner"] == "AI-NODE"
    assert counts(own.run("results import", file=tmp_path / "later.dcm", tool="T")) == (0, 0, 1)
    assert counts(own.run("results import", file=folder, tool="T")) == (0, 3, 0)
    assert standing(own) == {("S1", "Nodule"): 0, ("S2", "Nodule"): 0, ("H1", "Pneumothorax"): 1}


def test_a_code_without_its_scheme_is_the_same_finding(own, take):
    take(message(obr("A1"), obx("ST", PTX, "POS")), message(obr("A2"), obx("ST", "PTX", "NEG")))
    assert standing(own) == {("A1", "Pneumothorax"): 1, ("A2", "Pneumothorax"): 0}
