"""Tables with a row for each image, side or lesion, of which a study counts once."""

import numpy as np

from overread.domain.columns import Coded
from overread.domain.imports import Question
from overread.domain.record import Booleans, Integers
from overread.domain.results import ANALYSED, INDETERMINATE
from overread.domain.wording import count
from overread.feeds.entries import Entries
from overread.feeds.mapping import quoted
from overread.feeds.sheet import Sheet
from overread_models.card import name_key

_REPEATS_TO_ASK, _SHARE_TO_ASK = 20, 0.2
_PARTS = frozenset(
    [
        *(
            "laterality",
            "side",
            "lobe",
            "view",
            "viewposition",
            "projection",
            "bbox",
            "boundingbox",
        ),
        *(
            noun + ending
            for noun in ("lesion", "nodule", "detection", "image", "instance", "series", "slice")
            for ending in ("id", "no", "number", "index")
        ),
    ]
)


def speaking_for_study(sheet: Sheet, rows: Entries, origins: Integers) -> Booleans:
    """The part with the strongest result. Rows of one part, or of two times, are corrections."""
    taken = {*sheet.layout.mapping.values(), *sheet.layout.ignored}
    names = [at for at in sheet.table.columns if name_key(at) in _PARTS and at not in taken]
    each_is_a_part = sheet.layout.repeats == "parts"
    if not ((names or each_is_a_part) and len(rows)):
        return np.ones(len(rows), bool)
    keys = (rows.accession.codes, rows.finding.codes, rows.version.codes, rows.patient_id.codes)
    study = _numbered(*keys, rows.day, rows.issued, rows.stage)
    places = (Coded.of(sheet.table.cells[at]).codes[origins] for at in names)
    part = _numbered(study, *([origins] if each_is_a_part else places))
    latest = _last_of_each(part, np.argsort(part, kind="stable"))
    strength = np.select(
        [rows.flag == 1, rows.status == INDETERMINATE, rows.status == ANALYSED], [3, 2, 1], 0
    )
    score = np.nan_to_num(rows.score, nan=-np.inf)
    by_strength = latest[np.lexsort((score[latest], strength[latest], study[latest]))]
    strongest = _last_of_each(study, by_strength)
    if merged := len(latest) - len(strongest):
        why = "are its parts" if each_is_a_part else f"differ in {quoted(names)}"
        sheet.warnings.append(
            f"Rows of one study {why}. The study is flagged if any of them is, and has their "
            f"highest score. That merges {count(merged, 'result')} into others."
        )
    return np.isin(part, part[strongest])


def doubt_repeats(repeated: int, results: int, source: str) -> None:
    """Corrections are rare, and keeping the last of a study's lesions would lose flags."""
    if repeated >= max(_REPEATS_TO_ASK, results * _SHARE_TO_ASK):
        raise Question(
            f"{source} gives {count(repeated, 'result')} again with other values, and nothing "
            "marks them as corrections. If a study has a row for each image or lesion, add "
            "--repeats parts. If the later row stands, add --repeats corrections. If the rows are "
            "of different findings or studies, name the column with --map finding=COLUMN or "
            "--map accession=COLUMN.",
            "repeats",
        )


def _numbered(*columns: Integers) -> Integers:
    order = np.lexsort(columns)
    is_new = np.any([np.diff(column[order], prepend=0) != 0 for column in columns], axis=0)
    numbers = np.empty(len(order), np.int32)
    numbers[order] = np.cumsum(is_new)
    return numbers


def _last_of_each(groups: Integers, order: Integers) -> Integers:
    return np.asarray(order[np.diff(groups[order], append=-1) != 0])
