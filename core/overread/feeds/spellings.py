"""One spelling for each finding, scanner, site, class and version: the one already in use."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from overread.domain.columns import Coded
from overread.domain.results import Results
from overread.feeds.entries import Entries
from overread.feeds.sparing import narrowed
from overread_models.card import name_key

_CLASSES = {
    word: title
    for title, words in {
        "Inpatient": "i ip in inp inpt inpat inpatient inpatients imp ward stationär",
        "Outpatient": "o op out outp outpt outpat outpatient outpatients opd amb ambulatory "
        "ambulant",
        "Emergency": "e ed er ae em emer emerg emergency emergencydepartment emergencydept "
        "emergencyroom accidentandemergency",
    }.items()
    for word in words.split()
}


def respelt(incoming: Entries, known: Sequence[Results], findings: Iterable[str]) -> Entries:
    def column(name: str, key: Callable[[str], str], first: Iterable[str] = ()) -> Coded:
        in_use = chain(first, *(getattr(table, name).values for table in known))
        return one_spelling(getattr(incoming, name), in_use, key)

    classes = _renamed(incoming.patient_class, lambda text: _CLASSES.get(name_key(text), text))
    incoming = replace(incoming, patient_class=classes)
    one_case = _in_one_case([table.accession.values for table in (incoming, *known)])
    return replace(
        incoming,
        accession=incoming.accession if one_case else column("accession", str.upper),
        finding=column("finding", finding_key, findings),
        version=column("version", _version_key),
        scanner=column("scanner", _spacing_key),
        site=column("site", _spacing_key),
        patient_class=column("patient_class", _class_key),
    )


def is_patient_class(text: str) -> bool:
    return name_key(text) in _CLASSES


def finding_key(name: str) -> str:
    return name_key(name) or name


def one_spelling(column: Coded, in_use: Iterable[str], key: Callable[[str], str]) -> Coded:
    """A value that is new takes its commonest spelling."""
    uses = np.bincount(column.codes, minlength=len(column.values))
    commonest = (column.values[at] for at in np.argsort(-uses, kind="stable"))
    chosen: dict[str, str] = {}
    for text in chain(in_use, (" ".join(text.split()) for text in commonest)):
        chosen.setdefault(key(text), text)
    return _renamed(column, lambda text: chosen[key(" ".join(text.split()))])


def _renamed(column: Coded, rename: Callable[[str], str]) -> Coded:
    names = Coded.of(map(rename, column.values))
    return column if names.values == column.values else narrowed(names)[column.codes]


def _in_one_case(columns: list[Sequence[str]]) -> bool:
    """As is usual, which spares a second copy of a million accession numbers."""
    text = "".join(chain(*columns))
    return text in (text.upper(), text.lower())


def _spacing_key(text: str) -> str:
    return "".join(text.casefold().split())


def _class_key(text: str) -> str:
    return _spacing_key(_CLASSES.get(name_key(text), text))


def _version_key(text: str) -> str:
    """A spreadsheet turns 2.0 into 2, and 2.1 into 2,1."""
    return re.sub(r"^v(?=\d)|(\.0+)+$", "", _spacing_key(text).replace(",", "."))
