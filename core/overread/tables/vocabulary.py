"""The names that people give to columns, and the ways they write yes and no."""

import re
from collections.abc import Iterable

from overread.domain.scores import UNKNOWN
from overread_models.card import name_key


def _keys(names: str) -> frozenset[str]:
    return frozenset(names.split())


JOIN_COLUMNS = {
    "instance_uid": _keys("sopinstanceuid sopuid instanceuid imageuid uid"),
    "file": _keys(
        "file filename filepath path image imagename imagefile imagepath imageid imageindex id"
    ),
    "series_uid": _keys("seriesinstanceuid seriesuid"),
    "study_uid": _keys("studyinstanceuid studyuid uid"),
    "accession": _keys("accession accessionnumber accessionno accessionnum accessionid accno acc"),
}
"""From the most to the least specific."""
JOIN_WORDS = {
    "instance_uid": "SOP instance UID",
    "file": "file name",
    "series_uid": "series UID",
    "study_uid": "study UID",
    "accession": "accession number",
}
PATIENT_COLUMNS = _keys("patientid patient mrn subjectid subject patid patientnumber")
SPLIT_COLUMNS = _keys("split")
CLASS_COLUMNS = _keys(
    "label labels class classname category diagnosis dx finding findings findinglabels target "
    "truth groundtruth reference referencestandard"
)
DESCRIPTIVE_COLUMNS = _keys("sex gender age view viewposition followup date studydate sourceindex")

_YES = _keys("yes y true t positive pos present ja oui wahr vrai")
_NO = _keys("no n false f negative neg absent nein non falsch faux")
_UNKNOWN = _keys(
    "na nan null unknown uncertain equivocal indeterminate pending notread unread tbd"
) | {""}
_NUMBERS = {"1": 1, "0": 0, "-1": UNKNOWN, "-0": 0}


def is_join_column(column: str) -> bool:
    return any(name_key(column) in names for names in JOIN_COLUMNS.values())


def find_column(columns: Iterable[str], names: frozenset[str]) -> str | None:
    return next((column for column in columns if name_key(column) in names), None)


def whole_number(text: str) -> str | None:
    """ "1", "1.0", "+1" and "1,00" are all "1"."""
    match = re.fullmatch(r"\+?(-?)0*(\d+)(?:[.,]0{1,2}|\.0*)?", text.replace("−", "-"))
    return match[1] + match[2] if match else None


def is_unknown(text: str) -> bool:
    return (name_key(text) in _UNKNOWN and text != "+") or whole_number(text) == "-1"


def yes_or_no(text: str) -> int | None:
    """1, 0 or UNKNOWN; None for text that is none of them."""
    if (number := whole_number(text)) is not None:
        return _NUMBERS.get(number)
    if is_unknown(text):
        return UNKNOWN
    key = name_key(text)
    return 1 if key in _YES else 0 if key in _NO else None
