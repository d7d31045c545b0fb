"""Header values. One that cannot be read is unknown, and never costs the image."""

import re
from datetime import date
from typing import Any

from pydicom import Dataset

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
    "view": "ViewPosition",
    "sex": "PatientSex",
    "scanner": "StationName",
}


def header_facts(dataset: Dataset) -> dict[str, Any]:
    study_date = _date(_text(dataset, "StudyDate"))
    return {field: _text(dataset, keyword) for field, keyword in _TEXT_FIELDS.items()} | {
        "study_date": study_date,
        "age_years": _age_years(dataset, study_date),
        "burned_in_text": _text(dataset, "BurnedInAnnotation").upper() == "YES",
    }


def _text(dataset: Dataset, keyword: str) -> str:
    try:
        value = dataset.get(keyword)
    except Exception:
        return ""
    return "" if value is None else str(value).strip(" \0")


def _date(text: str) -> date | None:
    if match := re.fullmatch(r"(\d{4})[.-]?(\d\d)[.-]?(\d\d)", text):
        try:
            return date(*map(int, match.groups()))
        except ValueError:
            return None
    return None


def _age_years(dataset: Dataset, study_date: date | None) -> float | None:
    if match := re.fullmatch(r"(\d{1,3})\s*([DWMY])", _text(dataset, "PatientAge").upper()):
        years = int(match[1]) / _UNITS_PER_YEAR[match[2]]
    elif study_date and (born := _date(_text(dataset, "PatientBirthDate"))):
        years = (study_date - born).days / 365.25
    else:
        return None
    return round(years, 3) if 0 <= years <= _OLDEST_YEARS else None
