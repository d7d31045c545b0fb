"""The names that people give to columns, and the ways they write yes and no."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache

from overread.domain.scores import UNKNOWN
from overread.tables.cells import is_error
from overread_models.card import name_key


def _keys(names: str) -> frozenset[str]:
    return frozenset(map(name_key, names.split()))


JOIN_COLUMNS = {
    "instance_uid": _keys("sopinstanceuid sopuid instanceuid imageuid uid"),
    "file": _keys(
        "file filename filepath path image imagename imagefile imagefilename imagepath imageid "
        "imageindex img imgname imgpath fname dicomid dicompath dicomfile datei dateiname fichier "
        "archivo id"
    ),
    "series_uid": _keys("seriesinstanceuid seriesuid"),
    "study_uid": _keys("studyinstanceuid studyuid studyid uid"),
    "accession": _keys(
        "accession accessionnumber accessionno accessionnr accessionnum accessionid accno accnum "
        "acc"
    ),
    "folder": _keys("studyid folder"),
}
"""From the most to the least specific."""
WEAK_JOIN_COLUMNS = _keys("id studyid folder")
"""Often a row number or a group, which 1.png or a folder would match by accident."""
JOIN_WORDS = {
    "instance_uid": "SOP instance UID",
    "file": "file name",
    "series_uid": "series UID",
    "study_uid": "study UID",
    "accession": "accession number",
    "folder": "folder name",
}
PATIENT_COLUMNS = _keys("patientid patient mrn subjectid subject patid patientnumber patientno")
SPLIT_COLUMNS = _keys("split")
CLASS_COLUMNS = _keys(
    "label labels class classname category diagnosis dx finding findings findinglabels target "
    "truth groundtruth reference referencestandard"
)
FACT_COLUMNS = {
    "age_years": [
        f"{who}age{unit}"
        for unit in ("", "years", "inyears", "yrs", "y", "months", "inmonths", "days", "indays")
        for who in ("", "patient", "patients")
    ],
    "sex": ["sex", "patientsex", "patientssex", "gender", "patientgender"],
    "study_date": ["studydate", "studydatetime", "examdate", "dateofexam", "scandate", "date"],
    "view": ["view", "viewposition", "projection", "appa", "frontallateral"],
}
"""By the field of ImageFacts that they fill, from the most to the least telling."""
DESCRIPTIVE_COLUMNS = _keys("followup sourceindex").union(*FACT_COLUMNS.values())

# Yes and no, then TRUE and FALSE as spreadsheets save them in other languages.
_YES = _keys(
    "yes y t positive pos present ja oui sí sì si sim tak ano evet kyllä igen да はい 是 예 "
    "positiv positif positivo positief 阳性 陽性 양성 "
    "true wahr vrai verdadero vero verdadeiro waar sant sand sann tosi prawda pravda igaz doğru "
    "истина αληθές αληθες adevărat"
)
_NO = _keys(
    "no n f negative neg absent nein non não nee nej nei nie ne hayır ei nem нет いいえ 否 아니요 "  # noqa: RUF001
    "아니오 negativ négatif negativo negatief 阴性 陰性 음성 "
    "false falsch faux falso onwaar falskt falsk usann epätosi fałsz nepravda hamis yanlış yanliş "  # noqa: RUF001
    "ложь ψευδές ψευδες fals"
)
ANSWER_WORDS = frozenset(word for word in _YES | _NO if len(word) > 1 and not word.isascii())
_TICKS = dict.fromkeys("✓✔☑✅", 1) | dict.fromkeys("✗✘❌", 0)
_MISSING = _keys("na nan nat null nd unknown unk missing notavailable notapplicable unbekannt")
_UNDECIDED = _keys("uncertain unsure unclear equivocal indeterminate pending notread unread tbd")
_NUMBERS = {"1": 1, "0": 0, "-1": UNKNOWN}
_NUMBER = re.compile(r"[-+]?\d{1,30}(?:\.\d{0,30}|,\d\d?|,\d{4,30})?(?:[eE][-+]?\d\d?)?", re.ASCII)


def is_join_column(column: str) -> bool:
    key = name_key(column[:100])
    return any(key in names for names in JOIN_COLUMNS.values())


def find_column(columns: Iterable[str], names: frozenset[str]) -> str | None:
    return next((column for column in columns if name_key(column) in names), None)


def whole_number(text: str) -> str | None:
    """ "1", "1.0", "+1", "1,00" and "1e+00" are all "1"."""
    plain = re.sub("[−–]", "-", unicodedata.normalize("NFKC", text))
    if not _NUMBER.fullmatch(plain):
        return None
    number = Decimal(plain.replace(",", "."))
    return str(int(number)) if number == int(number) else None


def is_missing(text: str) -> bool:
    """Blank, a word or mark that stands for no value, or a spreadsheet's error."""
    return (
        name_key(text) in _MISSING or not text.strip("-–—.?_/ ") or text == "\\N" or is_error(text)
    )


@lru_cache(maxsize=4096)
def is_unknown(text: str) -> bool:
    return is_missing(text) or name_key(text) in _UNDECIDED or whole_number(text) == "-1"


@lru_cache(maxsize=4096)
def yes_or_no(text: str) -> int | None:
    """1, 0 or UNKNOWN; None for text that is none of them, such as "yes?"."""
    if (number := whole_number(text)) is not None:
        return _NUMBERS.get(number)
    if is_unknown(text):
        return UNKNOWN
    key = "" if re.search(r"[?(\[~/]", text.removesuffix("()")) else name_key(text)
    return 1 if key in _YES else 0 if key in _NO else _TICKS.get(text)
