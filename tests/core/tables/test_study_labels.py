import pytest

from overread.domain.errors import InputError
from overread.domain.results import ONLY_FINDING, Results
from overread.tables.study_labels import read_study_labels


@pytest.fixture
def read(tmp_path):
    def read(text, findings=("Effusion",), studies=("A1", "A2", "A3"), patients=None, **options):
        path = tmp_path / "labels.csv"
        path.write_text(text.replace(" / ", "\n"), encoding="utf-8")
        results = Results.build(
            accession=list(studies) * len(findings),
            finding=[name for name in findings for _ in studies],
            patient_id=list(patients or [""] * len(studies)) * len(findings),
        )
        return read_study_labels(path, results, **options)

    return read


def said(found):
    labels = found.labels
    rows = zip(labels.accession.texts(), labels.finding.texts(), labels.value, strict=True)
    return {f"{study} {finding}": value for study, finding, value in rows}


@pytest.mark.parametrize("finding", ["Effusion", ONLY_FINDING])
@pytest.mark.parametrize(
    "text",
    [
        "accession,effusion / A1,1 / A2,0 / A3,-1",
        "Acc No;Truth;age / a1;yes;50 / A2;No;60 / A3;uncertain;70",
        "accession,finding,label / A1,effusion,1 / A2,effusion,0 / A3,effusion,?",
        "Image Index,Finding Labels / A1,Effusion / A2,No Finding / A3,uncertain",
        "id,accession,finding,truth / 1,A1,effusion,1 / 2,A2,normal,0 / 3,A3,,n/a",
        "file,effusion_truth / scans/A1,TRUE / scans/A2,FALSE / scans/A3,-1",
    ],
)
def test_every_layout_gives_the_same_labels(read, text, finding):
    expected = {f"A1 {finding}": 1, f"A2 {finding}": 0, f"A3 {finding}": -1}
    assert said(read(text, [finding])) == expected


@pytest.mark.parametrize(
    "text",
    [
        "accession,pleural thickening,MASS,other / A1,1,1,0 / A2,0,0,1",
        "accession,labels / A1,Mass|Pleural Thickening / A2,No Finding",
        "accession,finding,value / A1,Mass,1 / A1,pleural thickening,1 / A2,Mass,0 / "
        "A2,pleural thickening,0 / A2,Hernia,1",
    ],
)
def test_findings_are_spelt_as_in_the_results(read, text):
    assert said(read(text, ["Mass", "Pleural_Thickening"])) == {
        "A1 Mass": 1,
        "A2 Mass": 0,
        "A1 Pleural_Thickening": 1,
        "A2 Pleural_Thickening": 0,
    }


def test_a_blank_is_no_label_and_a_study_without_a_result_is_kept(read):
    found = read("accession,label,sex,view / A1,1,female,AP / A2,,M,PA / B9,1,M,PA")
    assert said(found) == {"A1 Effusion": 1, "B9 Effusion": 1}
    assert found.labels.sex.texts() == ["F", "M"]
    assert found.column("View").texts() == ["AP", "PA"]
    assert "never says no" in found.warnings[0]
    assert "blank label: 1 study of 3" in found.warnings[1]
    assert "no result for 1 labelled study" in found.warnings[2]


def test_rows_that_disagree_or_cannot_be_read_are_refused(read):
    found = read("accession,label / A1,1 / A1,0 / A2,yes / A2,1 / A3,maybe / ,1")
    assert said(found) == {"A2 Effusion": 1}
    assert [row.line for row in found.refused] == [2, 3, 6, 7]


def test_an_identifier_that_a_spreadsheet_changed_joins_nothing(read):
    studies = ["0012", "12", "0034", "77", "123456789012"]
    found = read("accession,label / 12,1 / 34,0 / 77,1 / 1.23457E+11,0", studies=studies)
    assert said(found) == {"77 Effusion": 1}
    assert [row.line for row in found.refused] == [2, 3, 5]
    assert said(read("accession,label / 12,1 / 0034,0", studies=studies)) == {
        "12 Effusion": 1,
        "0034 Effusion": 0,
    }


def test_two_paths_never_share_a_study(read):
    found = read("file,label / a/1.png,1 / b/1.png,1 / a/2.png,0", studies=["1.png", "2.png"])
    assert said(found) == {"2.png Effusion": 0}


def test_a_study_of_another_patient_is_refused(read):
    found = read("accession,mrn,label / A1,1,1 / A2,2,0 / A3,9,1", patients=["01", "02", "03"])
    assert [row.line for row in found.refused] == [4]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("accession,label / B1,1", "No row of labels.csv matches"),
        ("accession,mass / A1,1 / A2,0", "does not clearly give the truth of Effusion"),
        ("accession,effusion,truth / A1,1,0 / A2,0,0", "could each be the reference"),
        ("accession,finding,label / A1,Effusion, / A2,Effusion,", "does not clearly give"),
        ("accession,finding,reader / A1,Effusion,1 / A2,Effusion,0", "does not clearly give"),
        ("accession,label / 1.2E+11,1", "A spreadsheet has rounded"),
    ],
)
def test_a_doubtful_table_is_asked_about(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_the_label_column_can_be_chosen(read):
    found = read("accession,effusion,second read / A1,1,0", label_column="Second Read")
    assert said(found) == {"A1 Effusion": 0}
