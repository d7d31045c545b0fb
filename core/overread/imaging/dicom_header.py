"""Header values. One that cannot be read is unknown, and never costs the image."""

import re
from datetime import date
from typing import Any

from pydicom import Dataset, uid

_UNITS_PER_YEAR = {"D": 365.25, "W": 365.25 / 7, "M": 12.0, "Y": 1.0}
_OLDEST_YEARS = 130
_TEXT_FIELDS = {
    "patient_id": "PatientID",
    "patient_name": "PatientName",
    "accession": "AccessionNumber",
    "study_uid": "StudyInstanceUID",
    "series_uid": "SeriesInstanceUID",
    "instance_uid": "SOPInstanceUID",
    "modality": "Modality",
    "sex": "PatientSex",
    "scanner": "StationName",
    "site": "InstitutionName",
}
_MODEL_KEYWORDS = ("Manufacturer", "ManufacturerModelName")
_VIEW_BY_MEANING = {
    "posteroanterior": "PA",
    "anteroposterior": "AP",
    "leftlateral": "LL",
    "rightlateral": "RL",
    "craniocaudal": "CC",
    "mediolateraloblique": "MLO",
}


def header_facts(dataset: Dataset) -> dict[str, Any]:
    study_date = _date(text_of(dataset, "StudyDate"))
    return {field: text_of(dataset, keyword) for field, keyword in _TEXT_FIELDS.items()} | {
        "study_date": study_date,
        "scanner_model": " ".join(filter(None, (text_of(dataset, at) for at in _MODEL_KEYWORDS))),
        "age_years": _age_years(dataset, study_date),
        "burned_in_text": text_of(dataset, "BurnedInAnnotation").upper() == "YES",
        "view": text_of(dataset, "ViewPosition") or _coded_view(dataset),
        "secondary_capture": is_secondary_capture(dataset),
    }


def is_secondary_capture(dataset: Dataset) -> bool:
    family = f"{text_of(dataset, 'SOPClassUID')}.".startswith(
        f"{uid.SecondaryCaptureImageStorage}."
    )
    return family or "SCREEN SAVE" in text_of(dataset, "ImageType").upper()


def text_of(dataset: Dataset, keyword: str) -> str:
    try:
        value = dataset.get(keyword)
    except Exception:
        return ""
    return "" if value is None else str(value).strip(" \0")


def _coded_view(dataset: Dataset) -> str:
    try:
        meaning = text_of(dataset.ViewCodeSequence[0], "CodeMeaning")
    except Exception:
        return ""
    return _VIEW_BY_MEANING.get(re.sub(r"\W", "", meaning.lower()), meaning.upper())


def _date(text: str) -> date | None:
    if match := re.fullmatch(r"(\d{4})[.-]?(\d\d)[.-]?(\d\d)", text):
        try:
            return date(*map(int, match.groups()))
        except ValueError:
            return None
    return None


def _age_years(dataset: Dataset, study_date: date | None) -> float | None:
    if match := re.fullmatch(r"(\d{1,3})\s*([DWMY])", text_of(dataset, "PatientAge").upper()):
        years = int(match[1]) / _UNITS_PER_YEAR[match[2]]
    elif study_date and (born := _date(text_of(dataset, "PatientBirthDate"))):
        years = (study_date - born).days / 365.25
    else:
        return None
    return round(years, 3) if 0 <= years <= _OLDEST_YEARS else None
