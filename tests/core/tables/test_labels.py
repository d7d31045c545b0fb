from datetime import date

import pytest

from overread.domain.cases import Dataset
from overread.domain.errors import InputError
from overread.tables.conflicts import conflicts
from overread.tables.join import read_label_table
from overread.tables.labelling import label_from_folders, label_from_table
from overread.tables.reference import read_reference
from support.builders import card, facts

IMAGES = {
    f"images/{name}.dcm": facts(
        name, accession=f"00{at}", study_uid=f"1.2.{at}", instance_uid=f"1.3.{at}", patient_id=name
    )
    for at, name in enumerate("abc", 1)
}
BINARY = card()
GRADES = card("multiclass", ("normal", "benign", "malignant"))
FINDINGS = card("multilabel", ("Effusion", "Pleural_Thickening"))


@pytest.fixture
def join(tmp_path):
    def joined(text, images=IMAGES):
        (path := tmp_path / "labels.csv").write_text(text.replace(" / ", "\n"), "utf-8")
        return label_from_table(images, read_label_table(path))

    return joined


def reference(labelling, model, column=None):
    dataset = Dataset.model_construct(
        name="d", label_source=labelling.source, columns=labelling.columns
    )
    return read_reference(model, dataset, labelling.cases, column)


@pytest.mark.parametrize(
    "text",
    [
        "file,pneumonia / images/b.dcm,0 / images/a.dcm,1",
        "Image Index,pneumonia / a.dcm,yes / B.DCM,No / c.dcm,",
        r"path,Pneumonia / D:\export\images\a.dcm,TRUE / .\images\b.dcm,FALSE / c.dcm,-1",
        "image_id,pneumonia / a,1.0 / b,0.0 / c,N/A",
        "Accession Number,pneumonia / 002,0 / 001,1 / 001,1 / 009,1",
        "StudyInstanceUID,pneumonia / 1.2.1,1 / 1.2.2,0",
        "file;pneumonia / a.dcm;1,0 / b.dcm;0,0 / c.dcm;−1,0",
        "file;pneumonia / a.dcm;WAHR / b.dcm;FALSCH / c.dcm;#NV",
        "file;pneumonia / a.dcm;ИСТИНА / b.dcm;ЛОЖЬ / c.dcm;#ЗНАЧ!",
        "file;pneumonia / a.dcm;DOĞRU / b.dcm;YANLIŞ / c.dcm;?",
        "file,pneumonia / a.dcm,1.000000000000000000e+00 / b.dcm,\uff10 / c.dcm,nan",
        "file,pneumonia / a.dcm,✔\ufe0f / b.dcm,✗ / a.dcm,yes",
        "study_id,pneumonia / 1.2.1,1 / 1.2.2,0",
        "id,SOPInstanceUID,pneumonia / 7,1.3.1,1 / 8,1.3.2,0",
    ],
)
def test_each_key_and_spelling_joins_the_same_labels(join, text):
    labelling = join(text)
    assert labelling.labelled == 2
    assert reference(labelling, BINARY).values.ravel().tolist() == [1, 0, -1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("accession,pneumonia / 1,1 / 2,0", "turned into a number .* '001'"),
        ("accession,pneumonia / 001,1 / 1.23E+11,0", "'1.23E\\+11' on line 3"),
        ("accession,pneumonia / 001,1 / 001,0", "Lines 2 and 3 .* disagree on 'pneumonia'"),
        ("file,accession,pneumonia / a.dcm,002,1 / b.dcm,001,0", "line 2 by the column 'file'"),
        ("accession,pneumonia / 1.0,1 / 002,0", "'1.0' on line 2 .* '001'"),
        ("file,mrn,pneumonia / a,7,1 / b,1.23457E+11,0", "patient id '1.23457E\\+11' on line 3"),
        ("file,pneumonia / z.dcm,1", "No row .* matches"),
        ("file,pneumonia / train/images/a.dcm,1 / test/images/a.dcm,1", "different paths"),
    ],
)
def test_a_join_that_could_mislabel_is_refused(join, text, cause):
    with pytest.raises(InputError, match=cause):
        join(text)


def test_a_bare_name_in_two_folders_is_refused(join):
    with pytest.raises(InputError, match="could be"):
        join("file,pneumonia / 1.png,1", {name: facts(name) for name in ("x/1.png", "y/1.png")})


def test_one_accession_number_for_two_patients_is_refused(join):
    images = {name: facts(name, accession="7", patient_id=name) for name in "ab"}
    with pytest.raises(InputError, match="more than one patient"):
        join("accession,pneumonia / 7,1", images)


def test_the_table_gives_patients_splits_and_masks_and_every_gap_is_counted(join):
    text = "file,pneumonia,Patient ID,split,lung_mask / a.dcm,1,p1,test,c.dcm / z.dcm,0,p2,val,"
    labelling = join(text)
    assert [(case.patient, case.split) for case in labelling.cases] == [("p1", "test"), ("b", "")]
    assert [each.file for each in labelling.skipped] == ["images/c.dcm"]
    assert labelling.warnings == [
        "1 row of labels.csv matched no image, the first on line 3.",
        "1 image had no row in labels.csv.",
    ]


@pytest.mark.parametrize(
    ("model", "header", "cells", "expected"),
    [
        (BINARY, "label", "PNEUMONIA normal viral", [[1], [0], [-1]]),
        (BINARY, "label", "No_finding Pneumonia Viral_pneumonia", [[0], [1], [-1]]),
        (BINARY, "label", "normal Pneumonia- ?Pneumonia", [[0], [-1], [-1]]),
        (BINARY, "findings", "Mass|Pneumonia Viral_pneumonia pending", [[1], [-1], [-1]]),
        (BINARY, "label", "normal Pneumonia? #REF!", [[0], [-1], [-1]]),
        (BINARY, "findings", "Mass|Pneumonia Mass|Pnuemonia #N/A", [[1], [-1], [-1]]),
        (BINARY, "findings", "Pneumonia Pneumonia|unlikely Pneumothorax", [[1], [-1], [0]]),
        (BINARY, "label", "normal Pneumonia *", [[0], [1], [-1]]),
        (BINARY, "truth", "1 0 ?", [[1], [0], [-1]]),
        (BINARY, "findings", "Mass|Pneumonia Mass No_Finding", [[1], [0], [0]]),
        (GRADES, "report", "Benign normal cyst", [[0, 1, 0], [1, 0, 0], [-1] * 3]),
        (GRADES, "class", "2 0 1", [[0, 0, 1], [1, 0, 0], [0, 1, 0]]),
        (GRADES, "normal,benign,malignant", "0,0,1 1,0,0 0,0,0", [[0, 0, 1], [1, 0, 0], [-1] * 3]),
        (FINDINGS, "pleural thickening,effusion", "1,0 -1,1 ,0", [[0, 1], [1, -1], [0, -1]]),
        (FINDINGS, "effusion", "1 0 1", [[1, -1], [0, -1], [1, -1]]),
        (FINDINGS, "label", "Effusion|Mass Mass No_Finding", [[1, -1], [0, -1], [0, -1]]),
    ],
)
def test_labels_are_read_for_the_model(join, model, header, cells, expected):
    rows = [f"{name},{cell}" for name, cell in zip("abc", cells.split(), strict=True)]
    labelling = join(" / ".join([f"file,{header}", *rows]))
    assert reference(labelling, model).values.tolist() == expected


@pytest.mark.parametrize(
    ("model", "text", "cause"),
    [
        (BINARY, "file,tuberculosis / a,1 / b,0", "do not name what the model reports"),
        (BINARY, "file,pneumonia / a,1 / b,maybe", "images/b.dcm .* 'maybe'"),
        (BINARY, "file,pneumonia / a,1 / b,yes?", "'yes\\?'"),
        (BINARY, "file,pneumonia / a,1 / b,0.5", "'0.5'"),
        (BINARY, "file,pneumonia / a,● / b,", "'●'"),
        (BINARY, "file,label,truth / a,1,0 / b,0,0", "could each be the reference"),
        (card(labels=("pneumonia", "normal")), "file,label / a,1 / b,0", "1 could mean"),
        (BINARY, "file,report / a,pneumonia / b,clear lungs / c,a patch", "do not name"),
        (GRADES, "file,class / a,1 / b,2 / c,3", "do not name"),
    ],
)
def test_labels_are_never_guessed(join, model, text, cause):
    with pytest.raises(InputError, match=cause):
        reference(join(text), model)


def test_the_user_can_name_the_column(join):
    labelling = join("file,Reader A,Reader B / a,1,0 / b,0,1")
    assert reference(labelling, BINARY, "reader b").values.ravel().tolist() == [0, 1, -1]


def test_a_folder_per_class_under_a_folder_per_split():
    files = ["x/train/NORMAL/1.png", "x/train/PNEUMONIA/p1/2.png", "x/test/PNEUMONIA/3.png"]
    labelling = label_from_folders({file: facts(file) for file in files})
    assert [case.split for case in labelling.cases] == ["train", "train", "test"]
    assert reference(labelling, BINARY).values.ravel().tolist() == [0, 1, 1]


@pytest.mark.parametrize(
    "images",
    [
        {f"{name}/IM1": facts(name, patient_id=name) for name in ("PATIENT_A", "PATIENT_B")},
        {file: facts(file) for file in ("images/1.png", "masks/1.png")},
        {file: facts(file) for file in ("2025-01/1.png", "2025-02/1.png")},
    ],
)
def test_other_folders_are_not_classes(images):
    assert label_from_folders(images).labelled == 0


def test_a_row_number_is_not_taken_for_a_file_name(join):
    images = {name: facts(name) for name in ("1.png", "2.png")}
    labelling = join("id,filename,pneumonia / 1,2.png,1 / 2,1.png,0", images)
    assert reference(labelling, BINARY).values.ravel().tolist() == [0, 1]


def test_an_unlisted_image_does_not_inherit_its_studys_label(join):
    images = {name: facts(name, accession="7") for name in ("left", "right")}
    labelling = join("accession,file,pneumonia / 7,left,1", images)
    assert reference(labelling, BINARY).values.ravel().tolist() == [1, -1]


@pytest.mark.parametrize(
    ("accessions", "text", "cause"),
    [
        (("00123", "123"), "123,1", "could also be '00123'"),
        (("00123", "123"), "123,1 / 123,0", "could also be '00123'"),
        (("12345678901234567", "5"), "12345678901234500,1 / 5,0", "has '12345678901234567'"),
        (("1234567", "5"), '"1,234,567",1 / 5,0', "has '1234567'"),
    ],
)
def test_a_number_that_could_be_another_patients_is_refused(join, accessions, text, cause):
    images = {name: facts(name, accession=name) for name in accessions}
    with pytest.raises(InputError, match=cause):
        join(f"accession,pneumonia / {text}", images)


def test_zeros_elsewhere_in_the_column_show_that_none_was_lost(join):
    images = {name: facts(name, accession=name) for name in ("00123", "123", "007")}
    labelling = join("accession,pneumonia / 123,1 / 007,0", images)
    assert reference(labelling, BINARY).values.ravel().tolist() == [-1, 1, 0]


def test_file_names_lose_zeros_too(join):
    with pytest.raises(InputError, match=r"'999' on line 2 .* '0999'"):
        join("image_id,pneumonia / 999,1 / 1000,0", {f: facts(f) for f in ("0999.png", "1000.png")})


def test_a_patient_who_lost_zeros_is_still_one_patient(join):
    images = {name: facts(name, patient_id="007") for name in "ab"}
    labelling = join("file,mrn,pneumonia / a,7,1", images)
    assert [case.patient for case in labelling.cases] == ["007", "007"]


@pytest.mark.parametrize(
    ("cells", "note"), [(("1", ""), "never says no"), (("-1", "0"), "never says yes")]
)
def test_a_column_that_may_be_coded_otherwise_gets_a_note(join, cells, note):
    labelling = join("file,pneumonia / a,{} / b,{}".format(*cells))
    assert note in reference(labelling, BINARY).notes[0]


def test_spreadsheet_errors_are_counted(join):
    (warning,) = join("file,pneumonia / a,1 / b,#REF! / c,0").warnings
    assert "1 spreadsheet error, the first being '#REF!' on line 3" in warning


def described(labelling):
    images = [case.image for case in labelling.cases]
    return [(image.age_years, image.sex, image.view, image.study_date) for image in images]


def test_the_layout_of_nih(join):
    text = (
        "Image Index,Finding Labels,Follow-up #,Patient ID,Patient Age,Patient Gender,"
        "View Position,OriginalImage[Width,Height], / "
        "1_0.png,Effusion|Mass,0,1,058Y,M,PA,20,20, / 1_1.png,No Finding,1,1,414,M,AP,20,20, / "
        "2_0.png,Pleural_Thickening,0,2,006M,F,AP,20,20,"
    )
    labelling = join(text, {f: facts(f) for f in ("1_0.png", "1_1.png", "2_0.png")})
    assert reference(labelling, FINDINGS).values.tolist() == [[1, 0], [0, 0], [0, 1]]
    assert described(labelling) == [
        (58, "M", "PA", None),
        (None, "M", "AP", None),
        (0.5, "F", "AP", None),
    ]
    assert "'414' on line 3" in labelling.warnings[0]


def test_the_layout_of_chexpert(join):
    files = [f"patient0000{at}/study1/view1.jpg" for at in (1, 2)]
    text = (
        "Path,Sex,Age,Frontal/Lateral,AP/PA,No Finding,Pneumonia / "
        f"set/train/{files[0]},Female,68,Frontal,AP,,1.0 / "
        f"set/train/{files[1]},Unknown,87,Lateral,,,-1.0"
    )
    labelling = join(text, {file: facts(file) for file in files})
    assert reference(labelling, BINARY).values.ravel().tolist() == [1, -1]
    assert described(labelling) == [(68, "F", "AP", None), (87, "", "LATERAL", None)]
    assert labelling.warnings == []


def test_the_layout_of_mimic(join):
    files = ["p1/s50000001/a.jpg", "p1/s50000001/b.jpg", "p1/s50000002/c.jpg"]
    text = "subject_id,study_id,Pneumonia / 1,50000002,0.0 / 1,50000001,1.0"
    labelling = join(text, {file: facts(file) for file in files})
    assert reference(labelling, BINARY).values.ravel().tolist() == [1, 1, 0]


def test_the_header_comes_before_the_table(join):
    images = {"a": facts("a", sex="F", age_years=0.0), "b": facts("b")}
    text = "file;sex;age;study_date;pneumonia / a;M;9;13.01.2024;1 / b;m;54,5;01.02.2024;0"
    assert described(join(text, images)) == [
        (0, "F", "", date(2024, 1, 13)),
        (54.5, "M", "", date(2024, 2, 1)),
    ]


def test_doubtful_dates_are_left_out_and_stop_no_label(join):
    labelling = join("file,study_date,pneumonia / a,01/02/2024,1 / b,03/04/2024,0 / c,,0")
    assert reference(labelling, BINARY).values.ravel().tolist() == [1, 0, 0]
    assert {case.image.study_date for case in labelling.cases} == {None}
    assert "'01/02/2024' on line 2 could be 2024-01-02 or 2024-02-01" in labelling.warnings[0]


TWO_VIEWS = {
    file: facts(file, accession=f"A{file[0]}", study_uid=f"1.{file[0]}")
    for file in ("1pa", "1side", "2pa")
}


def test_a_missing_file_does_not_turn_rows_for_images_into_rows_for_studies(join):
    rows = "file,accession,pneumonia / 1pa,A1,1 / 1side,A1,0 / 2pa,A2,0 / 2side,A2,1"
    assert reference(join(rows, TWO_VIEWS), BINARY).values.ravel().tolist() == [1, 0, 0]


def test_an_image_without_a_row_stays_in_its_study(join):
    cases = join("file,mrn,pneumonia / 1pa,X,1 / 2pa,Y,0", TWO_VIEWS).cases
    assert [case.study for case in cases] == ["X/1.1", "X/1.1", "Y/1.2"]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("1pa,X,test / 1side,X,Test / 2pa,Y,train", []),
        ("1pa,X,test / 1side,X,test / 2pa,X,train", ["another split: 1, the first being 2pa."]),
        ("1pa,X,test / 1side,Y,test / 2pa,Y,test", ["another study: 1, the first being 1side."]),
    ],
)
def test_patients_across_splits_and_studies_across_patients_are_named(join, rows, expected):
    found = list(conflicts(join(f"file,mrn,split / {rows}", TWO_VIEWS).cases, ()))
    assert len(found) == len(expected)
    assert all(map(str.endswith, found, expected))


def test_a_key_that_starts_like_a_total_is_a_key(join):
    images = {"a": facts("a", accession="SUM001"), "b": facts("b", accession="SUM002")}
    labelling = join("accession,pneumonia / SUM001,1 / SUM002,0 / Sum: 2,1", images)
    assert reference(labelling, BINARY).values.ravel().tolist() == [1, 0]
    assert not labelling.warnings
