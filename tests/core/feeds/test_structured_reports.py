import io

import highdicom as hd
import pytest
from pydicom import Dataset, dcmread
from pydicom.sr.codedict import codes
from pydicom.sr.coding import Code
from pydicom.uid import ImplicitVRLittleEndian

from overread.domain.messages import Choices, Harvest
from overread.feeds.messages.sr_reports import read_sr
from overread.imaging.faults import NotAnImage, UnusableImage, decoding
from support.oru import brief, rows_of
from support.structured import (
    ABSENT,
    NODULE,
    PNEUMOTHORAX,
    PRESENCE,
    PRESENT,
    coded,
    container,
    document,
    group,
    measurement_report,
    number,
    probability,
    saved,
)

DCM = codes.DCM
DIAMETER = (codes.SCT.Diameter, 0.7, codes.UCUM.Centimeter)


def read(*reports, findings=()):
    harvest = Harvest()
    for at, report in enumerate(reports):
        with decoding():
            content = report if isinstance(report, bytes) else saved(report)
            harvest.reports.append(read_sr(io.BytesIO(content), f"{at}.dcm", Choices()))
    return rows_of(harvest, findings), harvest


def test_every_field_of_a_measurement_report():
    report = measurement_report(
        group(PNEUMOTHORAX, probability(0.91), said=[(PRESENCE, PRESENT)]),
        institution_name="Hôpital Nord",
        specific_character_set="ISO_IR 192",
    )
    assert read(report)[0] == [
        {
            "accession": "A1",
            "study_date": "2024-03-05",
            "finding": "Pneumothorax",
            "flag": "1",
            "score": "0.91",
            "status": "",
            "issued": "2024-03-05T10:15:00+00:00",
            "scanner": "",
            "site": "Hôpital Nord",
            "patient_id": "P-A1",
            "patient_class": "",
            "sex": "F",
            "age": "70.001",
            "version": "2.1",
        }
    ]


def local(meaning):
    return Code(meaning[:8].upper(), "99LOCAL", meaning)


@pytest.mark.parametrize(
    ("groups", "expected"),
    [
        (lambda: [group(NODULE, number(*DIAMETER))], [("Nodule", "1", "", "")]),
        (lambda: [group(NODULE, probability(0.1))], [("Nodule", "", "0.1", "")]),
        (
            lambda: [group(NODULE, number(DCM.CertaintyOfFinding, 7.1, Code("%", "UCUM", "%")))],
            [("Nodule", "", "0.071", "")],
        ),
        (
            lambda: [group(NODULE, number(local("Abnormality score"), 0.2))],
            [("Nodule", "", "0.2", "")],
        ),
        (
            lambda: [group(NODULE, number(*DIAMETER), number(local("Sphericity"), 0.8))],
            [("Nodule", "1", "", "")],
        ),
        (
            lambda: [group(NODULE, number(DCM.Probability, 0.1, local("Arbitrary")))],
            [("Nodule", "", "0.1", "")],
        ),
        (
            lambda: [group(NODULE, said=[(PRESENCE, PRESENT), (local("Certainty"), local("Low"))])],
            [("Nodule", "1", "", "")],
        ),
        (lambda: [group(NODULE, said=[(NODULE, ABSENT)])], [("Nodule", "0", "", "")]),
        (
            lambda: [group(NODULE, said=[(local("Reader verdict"), ABSENT)])],
            [("Nodule", "0", "", "")],
        ),
        (
            lambda: [group(NODULE, said=[(PRESENCE, codes.SCT.Undetermined)])],
            [("Nodule", "", "", "indeterminate")],
        ),
        (
            lambda: [
                group(said=[(NODULE, Code("R-4089B", "SRT", "Fehlt")), (PNEUMOTHORAX, PRESENT)])
            ],
            [("Nodule", "0", "", ""), ("Pneumothorax", "1", "", "")],
        ),
        (
            lambda: [group(None, number(NODULE, 0.3), number(PNEUMOTHORAX, 0.6))],
            [("Nodule", "", "0.3", ""), ("Pneumothorax", "", "0.6", "")],
        ),
        (
            lambda: [
                group(NODULE, probability(0.2), said=[(PRESENCE, ABSENT)]),
                group(NODULE, probability(0.6), said=[(PRESENCE, PRESENT)]),
                group(Code("M-03010", "SRT", "Rundherd"), probability(0.8)),
            ],
            [("Nodule", "1", "0.8", "")],
        ),
        (
            lambda: [group(NODULE, probability(0.1)), group(codes.SCT.Normal, probability(0.9))],
            [("Nodule", "", "0.1", "")],
        ),
    ],
)
def test_the_ways_in_which_a_group_gives_a_result(groups, expected):
    assert brief(read(measurement_report(*groups()))[0]) == expected


@pytest.mark.parametrize(
    ("name", "value"),
    [("Likelihood", local("Low")), ("Befund", ABSENT), ("Triage call", local("Nicht erkannt"))],
)
def test_a_listed_finding_is_not_present_if_what_stands_beside_it_might_deny_it(name, value):
    rows, harvest = read(measurement_report(group(NODULE, said=[(local(name), value)])))
    assert "Nodule" not in [row["finding"] for row in rows]
    assert "its result for Nodule cannot be used" in harvest.refused[0].reason


def test_groups_that_are_named_only_by_their_tracking_identifiers_stay_apart():
    groups = {"Nodule 1": 0.2, "Nodule 2": 0.4, "Pneumothorax": 0.9}
    report = measurement_report(*(group(None, probability(at)) for at in groups.values()))
    for each, name in zip(report.ContentSequence[-1].ContentSequence, groups, strict=True):
        each.ContentSequence[0].TextValue = name
    assert brief(read(report)[0]) == [("Nodule", "", "0.4", ""), ("Pneumothorax", "", "0.9", "")]


def test_a_plain_tree_without_template_ids_in_implicit_vr():
    def sure(value):
        return hd.sr.NumContentItem(DCM.Probability, value, codes.UCUM.NoUnits, None, "CONTAINS")

    tree = container(
        DCM.Findings,
        coded(PNEUMOTHORAX, ABSENT),
        coded(DCM.Finding, NODULE, coded(PRESENCE, PRESENT), sure(0.7)),
        container(local("Effusion"), sure(0.2)),
        root=True,
    )
    report = document(tree, transfer_syntax_uid=ImplicitVRLittleEndian)
    assert brief(read(report)[0]) == [
        ("Pneumothorax", "0", "", ""),
        ("Nodule", "1", "0.7", ""),
        ("Effusion", "", "0.2", ""),
    ]


def cad(summary, *marks, sought=()):
    lists = [container(kind, coded(DCM.DetectionPerformed, what)) for kind, what in sought]
    return document(
        container(
            DCM.ChestCADReport,
            coded(DCM.CADProcessingAndFindingsSummary, Code(summary, "DCM", "Summary"), *marks),
            coded(DCM.SummaryOfDetections, DCM.Succeeded, *lists),
            root=True,
        )
    )


def mark(intent):
    return coded(
        DCM.SingleImageFinding,
        DCM.AbnormalOpacity,
        coded(DCM.SingleImageFindingModifier, NODULE),
        coded(DCM.RenderingIntent, Code(intent, "DCM", "Intent")),
        hd.sr.NumContentItem(DCM.CertaintyOfFinding, 40, Code("%", "UCUM", "%"), None, "CONTAINS"),
    )


def test_cad_summaries():
    known = ["Nodule"]
    assert brief(read(cad("111241"), findings=known)[0]) == [("Nodule", "0", "", "")]
    assert brief(read(cad("111245"), findings=known)[0]) == [("Nodule", "", "", "failed")]
    assert "names no finding" in read(cad("111241"))[1].refused[0].reason
    with pytest.raises(UnusableImage, match="none could be read"):
        read(cad("111242"))


@pytest.mark.parametrize(("intent", "flag"), [("111150", "1"), ("111152", "0")])
def test_cad_marks_and_what_was_sought(intent, flag):
    sought = [(DCM.SuccessfulDetections, NODULE), (DCM.FailedDetections, PNEUMOTHORAX)]
    rows, _ = read(cad("111244", mark(intent), sought=sought))
    assert brief(rows) == [("Nodule", flag, "0.4", ""), ("Pneumothorax", "", "", "failed")]


def test_a_report_that_lists_nothing_is_not_negative():
    rows, harvest = read(measurement_report(group(None, number(*DIAMETER))), findings=["Nodule"])
    assert not rows
    assert "does not count as negative" in harvest.skipped[0].reason


def test_a_successor_replaces_all_that_its_predecessor_said():
    first = measurement_report(group(said=[(NODULE, PRESENT), (PNEUMOTHORAX, PRESENT)]))
    second = measurement_report(group(said=[(NODULE, ABSENT)]), previous_versions=[first])
    assert sorted(brief(read(second, first)[0])) == [
        ("Nodule", "0", "", "corrected"),
        ("Pneumothorax", "", "", "cancelled"),
    ]


def test_a_partial_report_is_preliminary():
    assert read(measurement_report(group(NODULE), final=False))[0][0]["status"] == "preliminary"


def test_the_accession_number_and_the_scanner_from_their_other_places():
    report = measurement_report(group(NODULE), accession="")
    assert read(report)[0][0]["accession"] == report.StudyInstanceUID
    request, scanner = Dataset(), Dataset()
    request.AccessionNumber, scanner.StationName = "R7", "DR-2"
    scanner.PurposeOfReferenceCodeSequence = [hd.sr.CodedConcept("109101", "DCM", "Acquisition")]
    report.ReferencedRequestSequence, report.ContributingEquipmentSequence = [request], [scanner]
    (row,), _ = read(report)
    assert (row["accession"], row["scanner"]) == ("R7", "DR-2")


def test_a_dose_report_is_no_result():
    tree = container(DCM.XRayRadiationDoseReport, coded(NODULE, PRESENT), root=True)
    with pytest.raises(NotAnImage):
        read(document(tree))


@pytest.mark.parametrize("undefined_lengths", [False, True])
def test_a_report_that_is_cut_anywhere_is_refused(undefined_lengths):
    report = dcmread(io.BytesIO(saved(measurement_report(group(NODULE, said=[(NODULE, ABSENT)])))))
    for element in report.iterall():
        if element.VR == "SQ":
            element.is_undefined_length = undefined_lengths
            for item in element.value:
                item.is_undefined_length_sequence_item = undefined_lengths
    content = saved(report)
    assert brief(read(content)[0]) == [("Nodule", "0", "", "")]
    for end in (*range(132, len(content), 23), *range(len(content) - 60, len(content))):
        with pytest.raises(UnusableImage):
            read(content[:end])
