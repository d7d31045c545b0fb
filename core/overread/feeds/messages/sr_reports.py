"""What a DICOM structured report says. For workers only, as it needs pydicom."""

import io
from dataclasses import replace
from datetime import datetime

from pydicom import Dataset, dcmread
from pydicom.datadict import keyword_dict
from pydicom.dataelem import RawDataElement
from pydicom.uid import UID

from overread.domain.messages import Choices, Report, Stage, Statement, Study
from overread.feeds.messages.choices import taught
from overread.feeds.messages.hl7_syntax import read_time
from overread.feeds.messages.sr_content import Content, code, items, read_content, text
from overread.feeds.messages.statements import fact, read_observations, same_finding
from overread.imaging.dicom_header import header_facts
from overread.imaging.faults import NotAnImage, UnusableImage

_SR_CLASSES = "1.2.840.10008.5.1.4.1.1.88."
# Logs, key images, and records of dose and of contrast given.
_NOT_RESULTS = ("40", "59", "67", "68", "73", "74", "75", "76")
_DOSE_REPORT, _ACQUISITION = "DCM:113701", "DCM:109101"
_UNDEFINED_LENGTH = 0xFFFFFFFF


def read_sr(stream: io.BufferedReader | io.BytesIO, origin: str, choices: Choices) -> Report:
    """Raises NotAnImage for a sound file of another kind, and UnusableImage for a damaged one."""
    document = dcmread(stream, force=True, stop_before_pixels=True)
    _check(document)
    content = read_content(document)
    content.observations, used = taught(content.observations, choices)
    # A tool's folder may hold HL7 too, whose places mean nothing here.
    placed = {name: text(document, at) for name, at in choices.places.items() if at in keyword_dict}
    used |= {choices.places[name] for name, value in placed.items() if value}
    chosen_version = placed.pop("version", None)
    said = read_observations(content.observations)
    if content.promises_findings and not said.statements:
        raise UnusableImage("its summary says that it has findings, but none could be read")
    replaces = tuple(
        text(instance, "ReferencedSOPInstanceUID")
        for study in items(document, "PredecessorDocumentsSequence")
        for series in items(study, "ReferencedSeriesSequence")
        for instance in items(series, "ReferencedSOPSequence")
    )
    stage: Stage = "corrected" if replaces else _stage(document)
    statements = [*said.statements, *_unmarked(content, said.statements)]
    issued = _time(document, "Content") or _time(document, "InstanceCreation")
    stated = next((each.version for each in statements if each.version), "")
    version = fact(content.observations, "version") or stated
    if chosen_version is not None:
        statements = [replace(each, version="") for each in statements]
    version = version or text(document, "SoftwareVersions")
    return Report(
        origin,
        _study(document, content, issued, placed, said.notes),
        tuple(replace(each, stage=stage) for each in statements),
        # A report that says what it looked for is silent on the rest.
        others=None if content.sought else content.summary or said.others,
        stage=stage,
        issued=issued,
        version=version if chosen_version is None else chosen_version,
        uid=text(document, "SOPInstanceUID"),
        replaces=replaces,
        unread=tuple(said.unread),
        notes=tuple(said.notes),
        choices_used=tuple(used),
    )


def _check(document: Dataset) -> None:
    stated = text(document, "SOPClassUID") or text(document.file_meta, "MediaStorageSOPClassUID")
    is_report = stated.startswith(_SR_CLASSES) or text(document, "ValueType") == "CONTAINER"
    is_known = UID(stated).name != stated or text(document, "Modality")
    if not is_known or (is_report and _ends_early(document)):
        raise UnusableImage("it is cut short; export it again")
    is_log = stated.removeprefix(_SR_CLASSES) in _NOT_RESULTS or code(document).key == _DOSE_REPORT
    if is_log or not is_report:
        raise NotAnImage(f"it is not a report of results ({UID(stated).name})")
    if "ContentSequence" not in document:
        raise UnusableImage("it has no content, so it is incomplete or cut short")


def _ends_early(document: Dataset) -> bool:
    """pydicom takes a value that the end of the file has cut for a short one."""
    last = document.get_item(max(document.keys()), keep_deferred=True) if len(document) else None
    if not isinstance(last, RawDataElement) or last.length == _UNDEFINED_LENGTH:
        return False
    return len(last.value or b"") < last.length


def _stage(document: Dataset) -> Stage:
    is_partial = text(document, "CompletionFlag") == "PARTIAL"
    stated = text(document, "PreliminaryFlag")
    return "preliminary" if is_partial or stated == "PRELIMINARY" else "final"


def _unmarked(content: Content, listed: list[Statement]) -> list[Statement]:
    return [
        sought
        for sought in content.sought
        if not any(same_finding(sought.finding, each.finding) for each in listed)
    ]


def _time(document: Dataset, of: str) -> datetime | None:
    day, offset = text(document, f"{of}Date"), text(document, "TimezoneOffsetFromUTC")
    moment = f"{day}{text(document, f'{of}Time')}"
    return (read_time(moment + offset) or read_time(moment) or read_time(day)) if day else None


def _study(
    document: Dataset,
    content: Content,
    issued: datetime | None,
    placed: dict[str, str],
    notes: list[str],
) -> Study:
    facts = header_facts(document)
    requests = items(document, "ReferencedRequestSequence")
    requested = next(filter(None, (text(each, "AccessionNumber") for each in requests)), "")
    if placed.get("accession") == "":
        raise UnusableImage("it has no accession number in the place that was chosen")
    if not (accession := placed.get("accession") or facts["accession"] or requested):
        notes.append("Some reports have no accession number, so the study UID stands in.")
        if not (accession := facts["study_uid"]):
            raise UnusableImage("it has neither an accession number nor a study UID")
    day = facts["study_date"]
    if "study_date" in placed:
        if not (done := read_time(placed["study_date"])):
            raise UnusableImage("it has no study date in the place that was chosen")
        day = done.date()
    if not day:
        if text(document, "StudyDate") or not issued:
            raise UnusableImage("its study date is missing, or is not a day")
        notes.append("Some reports have no study date, so the day of the report was used.")
        day = issued.date()
    # The report's own station and manufacturer are those of the tool.
    sources = [
        each
        for each in items(document, "ContributingEquipmentSequence")
        if code(each, "PurposeOfReferenceCodeSequence").key == _ACQUISITION
    ]
    names = (text(at, name) for at in sources for name in ("StationName", "ManufacturerModelName"))
    sites = (text(each, "InstitutionName") for each in (*sources, document))
    study = Study(
        accession=accession,
        study_date=day.isoformat(),
        scanner=next(filter(None, names), "") or fact(content.observations, "scanner"),
        site=next(filter(None, sites), ""),
        patient_id=facts["patient_id"],
        sex=facts["sex"] if facts["sex"] in ("M", "F", "O") else "",
        age="" if facts["age_years"] is None else f"{facts['age_years']:g}",
    )
    return replace(study, **placed | {"study_date": study.study_date})
