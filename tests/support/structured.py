"""Structured reports, written by highdicom."""

import io

import highdicom as hd
from pydicom import Dataset
from pydicom.sr.codedict import codes
from pydicom.sr.coding import Code
from pydicom.uid import ComputedRadiographyImageStorage, generate_uid

PNEUMOTHORAX = Code("36118008", "SCT", "Pneumothorax")
NODULE = Code("27925004", "SCT", "Nodule")
PRESENT, ABSENT = codes.SCT.Present, codes.SCT.Absent
PRESENCE = codes.DCM.PresenceOfProperty


def image(accession="A1", day="20240305"):
    source = Dataset()
    source.SOPClassUID, source.Modality = ComputedRadiographyImageStorage, "CR"
    source.SOPInstanceUID, source.SeriesInstanceUID = generate_uid(), generate_uid()
    source.StudyInstanceUID, source.StudyID = generate_uid(), "1"
    source.AccessionNumber, source.StudyDate, source.StudyTime = accession, day, "093000"
    source.PatientID, source.PatientName = f"P-{accession}", "Test^Patient"
    source.PatientBirthDate, source.PatientSex = "19540305", "F"
    source.ReferringPhysicianName = ""
    return source


def number(name, value, unit=codes.UCUM.NoUnits):
    return hd.sr.Measurement(name=name, value=value, unit=unit)


def probability(value):
    return number(codes.DCM.Probability, value)


def group(finding=None, *numbers, said=(), version="2.1"):
    """`said` has pairs of a name and a coded value."""
    return hd.sr.MeasurementsAndQualitativeEvaluations(
        tracking_identifier=hd.sr.TrackingIdentifier(uid=generate_uid(), identifier="Mark"),
        finding_type=finding,
        algorithm_id=hd.sr.AlgorithmIdentification(name="Chest", version=version),
        measurements=list(numbers) or None,
        qualitative_evaluations=[hd.sr.QualitativeEvaluation(*pair) for pair in said] or None,
    )


def measurement_report(*groups, **options):
    observer = hd.sr.ObserverContext(
        codes.DCM.Device, hd.sr.DeviceObserverIdentifyingAttributes(uid=generate_uid(), name="AI")
    )
    content = hd.sr.MeasurementReport(
        observation_context=hd.sr.ObservationContext(observer_device_context=observer),
        procedure_reported=codes.LN.CTUnspecifiedBodyRegion,
        imaging_measurements=list(groups),
    )
    return document(content[0], **options)


def coded(name, value, *children):
    return _holding(hd.sr.CodeContentItem(name, value, "CONTAINS"), children)


def container(name, *children, root=False):
    relationship = None if root else "CONTAINS"
    return _holding(hd.sr.ContainerContentItem(name, relationship_type=relationship), children)


def document(content, accession="A1", day="20240305", written="101500", final=True, **options):
    report = hd.sr.Comprehensive3DSR(
        evidence=[image(accession, day)],
        content=content,
        series_instance_uid=generate_uid(),
        series_number=1,
        sop_instance_uid=generate_uid(),
        instance_number=1,
        manufacturer="The vendor",
        is_complete=final,
        is_final=final,
        **options,
    )
    report.StationName, report.ContentDate, report.ContentTime = "AI-NODE", day, written
    return report


def saved(report):
    report.save_as(stream := io.BytesIO())
    return stream.getvalue()


def _holding(item, children):
    if children:
        item.ContentSequence = hd.sr.ContentSequence(children)
    return item
