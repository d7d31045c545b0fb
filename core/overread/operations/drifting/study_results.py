"""A checkpoint's scores as a deployed tool would have reported them: a result for each study."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from overread.domain.acquisition import Acquisition
from overread.domain.cases import Case
from overread.domain.columns import Coded, Columns
from overread.domain.record import Floats
from overread.domain.results import ANALYSED, FAILED, UNDATED, Results
from overread.domain.scores import UNKNOWN, finding_scores, flags
from overread.domain.tools import ModelVersion
from overread.store.tool_files import ToolFile
from overread.tables.vocabulary import find_column, is_missing

_COLUMNS = {
    "scanner": frozenset({"scanner", "stationname", "station", "device"}),
    "site": frozenset({"site", "hospital", "institution", "institutionname"}),
    "patient_class": frozenset({"patientclass", "patienttype"}),
}
_SEXES = ("M", "F", "O")

NamedStudies = dict[tuple[str, str], list[Case]]
"""By patient and by the name under which its results are stored."""


@dataclass(frozen=True, eq=False)
class ScoredFiles(Columns):
    """The images that go by their file's name, for want of an accession number."""

    file: Coded
    sha256: Coded


def name_studies(file: ToolFile, cases: Sequence[Case]) -> NamedStudies:
    """Next month's 001.png must not pass for a correction of this month's."""
    stored = file.table("scored_files", ScoredFiles)
    owners = dict(zip(stored.file.texts(), stored.sha256.texts(), strict=True))
    studies = defaultdict(list)
    for case in cases:
        if not (name := case.image.accession or case.image.study_uid):
            is_first = owners.setdefault(case.file, case.image.sha256) == case.image.sha256
            name = case.file if is_first else case.marked_file
        studies[case.patient, name].append(case)
    file.write("scored_files", ScoredFiles.build(file=list(owners), sha256=list(owners.values())))
    return dict(studies)


def version_name(model: ModelVersion) -> str:
    stated = str((model.card.model_extra or {}).get("version", "")).strip()
    # A later version may have the same weights and another threshold.
    mark = model.sha256[:8] + f"@{model.version}" * (model.version > 1)
    return f"{stated} ({mark})" if stated else f"weights {mark}"


def results_of(
    model: ModelVersion, studies: NamedStudies, headers: Sequence[Acquisition], scores: Floats
) -> Results:
    """`scores` is studies x labels, with NaN for a study that could not be read."""
    card, failed = model.card, np.asarray(np.isnan(scores).any(axis=1))
    described = [_described(*pair) for pair in zip(studies.values(), headers, strict=True)]
    columns = {name: [each[name] for each in described] for name in described[0]}
    common = Results.build(
        **columns,
        accession=[name for _, name in studies],
        version=Coded.filled(version_name(model), len(studies)),
        status=np.where(failed, FAILED, ANALYSED),
    )
    values = finding_scores(card, scores)
    flagged = np.where(failed[:, None], UNKNOWN, flags(card, scores)).astype(np.int8)
    # The highest of several classes is no threshold.
    unthresholded = failed | (card.task == "multiclass")
    return Results.joined(
        [
            replace(
                common,
                finding=Coded.filled(finding, len(common)),
                score=values[:, at],
                flag=flagged[:, at],
                threshold=np.where(unthresholded, np.nan, card.threshold(finding)),
            )
            for at, finding in enumerate(card.findings)
        ]
    )


def _described(cases: list[Case], header: Acquisition) -> dict[str, Any]:
    images = [case.image for case in cases]
    days = [day.toordinal() for image in images if (day := image.study_date)]
    scanner = next((image.scanner for image in images if image.scanner), "")
    return {
        "day": min(days, default=UNDATED),
        "patient_id": cases[0].patient if cases[0].patient_known else "",
        "scanner": scanner or _cell(cases, "scanner") or header.get("scanner_model", ""),
        "site": header.get("site") or _cell(cases, "site"),
        "patient_class": _cell(cases, "patient_class"),
        "sex": next((at.sex.upper() for at in images if at.sex.upper() in _SEXES), ""),
        "age": next((at.age_years for at in images if at.age_years is not None), np.nan),
    }


def _cell(cases: list[Case], field: str) -> str:
    cells = (case.cells.get(find_column(case.cells, _COLUMNS[field]) or "", "") for case in cases)
    return next((cell for cell in cells if not is_missing(cell)), "")
