"""Ages, sexes and views, in the terms of a DICOM header."""

import re
import unicodedata

from overread.tables.numbers import read_number
from overread.tables.parsed import AmbiguousColumn, Parsed, by_row
from overread.tables.table import Column
from overread.tables.vocabulary import is_missing
from overread_models.card import name_key

_OLDEST_YEARS = 130
_UNITS_PER_YEAR = {
    word: per_year
    for words, per_year in {
        "y yo yr yrs year years yearsold j jahre ans años anni": 1.0,
        "m mo mos month months monate mois meses": 12.0,
        "w wk wks week weeks wochen": 365.25 / 7,
        "d day days tage jours": 365.25,
    }.items()
    for word in words.split()
}
_SEXES = {
    word: sex
    for sex, words in {
        "M": "m male man boy männlich homme masculin masculino hombre maschio",
        "F": "f w female woman girl weiblich femme féminin femenino feminino mujer femmina vrouw",
        "O": "o other divers",
    }.items()
    for word in words.split()
}
_VIEWS = {"posteroanterior": "PA", "anteroposterior": "AP", "pa": "PA", "ap": "AP"}


def read_ages(column: Column) -> Parsed[float]:
    """In years. A cell's own unit counts first, then one in the column's name or below it."""
    stated = [re.sub(r".*?age(in)?", "", name_key(column.name), count=1), *column.texts[:1]]
    units = [_UNITS_PER_YEAR.get(name_key(word)) for word in stated]
    per_year = next(filter(None, units), 1.0)
    meanings = {text: _years(text, per_year) for text in dict.fromkeys(column.texts)}
    return by_row(column.texts, meanings)


def read_sexes(column: Column) -> Parsed[str]:
    """M, F or O. Numbers are unreadable, as 1 is male in some tables and female in others."""
    keys = {text: name_key(text) for text in dict.fromkeys(column.texts)}
    letters = set(keys.values())
    if "m" in letters and letters & {"h", "v"} and "f" not in letters:
        raise AmbiguousColumn(
            f"{column.title} has M beside H or V, so M could be male or mujer. Write M and F."
        )
    meanings = {text: _SEXES.get(key) for text, key in keys.items()}
    parsed = by_row(column.texts, meanings)
    return Parsed(parsed.values, [at for at in parsed.unreadable if keys[column.texts[at]] != "u"])


def read_views(column: Column) -> Parsed[str]:
    return by_row(column.texts, {text: _view(text) for text in dict.fromkeys(column.texts)})


def _years(text: str, per_year: float) -> float | None:
    if not (match := re.fullmatch(r"(.{0,30}\d)\s*([^\W\d]\D*)?", text)):
        return None
    number, unit = match.groups()
    if not (units := _UNITS_PER_YEAR.get(name_key(unit)) if unit else per_year):
        return None
    # Of 1.234 and 1,234 only one reading is a possible age, unless the unit is small.
    readings = {read_number(number, "."), read_number(number, ",")}
    years = [at / units for at in readings if at is not None and 0 <= at / units <= _OLDEST_YEARS]
    return round(years[0], 3) if len(years) == 1 else None


def _view(text: str) -> str | None:
    if is_missing(text) or not re.search(r"[^\W\d]", text):
        return None
    return _VIEWS.get(name_key(text)) or unicodedata.normalize("NFKC", text).upper().rstrip(".")
