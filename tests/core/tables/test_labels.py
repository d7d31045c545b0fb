from pathlib import Path

import pytest

from overread.domain.cases import Dataset
from overread.domain.errors import InputError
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
        (path := tmp_path / "labels.csv").write_text(text.replace(" / ", "\n"))
        return label_from_table(images, read_label_table(path))

    return joined


def reference(labelling, model, column=None):
    dataset = Dataset(
        **dict.fromkeys(("added", "labelled", "patients", "colour"), 0),
        name="d",
        folder=Path(),
        added_at="",
        label_source=labelling.source,
        columns=labelling.columns,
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
