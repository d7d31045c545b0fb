"""`results score`: a checkpoint's scores on dated studies, into the monitor."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from pydantic import Field

from overread.domain.cases import Excluded
from overread.domain.errors import InputError
from overread.domain.imports import Stored
from overread.domain.plan import CLEAN
from overread.domain.pooling import pool_labels, pool_scores
from overread.domain.record import Floats, Integers
from overread.domain.results import FAILED, UNDATED, Labels, Results
from overread.domain.scores import UNKNOWN
from overread.domain.wording import count
from overread.imaging.faults import NOT_FOR_THE_MODEL
from overread.jobs.drift_orders import ReadAcquisitions
from overread.operations.drifting.study_results import (
    NamedStudies,
    name_studies,
    results_of,
    version_name,
)
from overread.operations.fields import Argument, DataName, DeviceChoice, ModelName, Split, ToolName
from overread.operations.operation import Context, Request, operation
from overread.operations.results.storing import store_results
from overread.operations.score_gathering import Gathered, gather_scores
from overread.operations.selection import Selection, select
from overread.operations.studies import whole_studies
from overread.store.tool_files import ToolFile
from overread_models.card import ModelCard, name_key


class FeedScores(Request):
    model: ModelName
    data: DataName
    tool: ToolName | None = Field(None, description="the tool to add to (default: the model's)")
    split: Split = None
    label_column: Annotated[str | None, Argument("COLUMN")] = Field(
        None, description="the table's column that holds the reference (default: found by name)"
    )
    no_labels: bool = Field(False, description="do not store the data set's labels")
    device: DeviceChoice = None


class ScoresFed(Stored):
    tool: str
    version: str
    studies: int
    failed: int
    """Studies that could not be read whole."""
    undated: int
    labels_added: int
    unreadable: tuple[Excluded, ...]
    excluded: tuple[Excluded, ...]
    """By the inclusion rules. They have no result."""

    def headline(self) -> str:
        return f"Scored {count(self.studies, 'study')} for '{self.tool}': {self.summary()}."

    def lines(self) -> Iterator[str]:
        yield self.headline()
        yield f"Version: {self.version}. Labels added: {self.labels_added:,}."
        yield from (f"Failed {at.file}: {at.reason}" for at in self.unreadable[:20])
        yield from (f"Note: {warning}" for warning in self.warnings)


@operation("results score", recorded=True)
def feed_scores(context: Context, request: FeedScores) -> ScoresFed:
    """Score dated studies with a checkpoint, and add the results to a tool's monitor."""
    workspace, model = context.workspace, context.workspace.tools.get(request.model)
    card, tool = model.card, request.tool or model.name
    selection = select(workspace, request.data, request.split)
    truth = {} if request.no_labels else _labels_by_file(selection, card, request.label_column)
    gathered = gather_scores(context, model, selection, [CLEAN], 0, request.device)
    gathered = whole_studies(selection, gathered)
    with workspace.tool_files.changing(tool, create=True) as file:
        studies = name_studies(file, selection.cases)
        scored_before = _analysed(file.results(), version_name(model))
    sources = tuple(cases[0].source(selection.dataset.folder) for cases in studies.values())
    headers = list(context.workers.stream(ReadAcquisitions(sources), context.job))
    results = results_of(model, studies, headers, _pooled(card, studies, gathered))
    # Images that have since been archived did not fail when they were scored.
    gone = np.array([name.upper() in scored_before for name in results.accession.texts()])
    incoming = results[~(gone & (results.status == FAILED))]
    stored = store_results(context, tool, incoming, f"{model.name} on {request.data}")
    with workspace.tool_files.changing(tool) as file:
        labels_added, differing = _offer_labels(file, card, studies, truth)
    each_study = results.of_finding(card.findings[0])
    failed, undated = (
        int((each_study.status == FAILED).sum()),
        int((each_study.day == UNDATED).sum()),
    )
    warnings = {
        "Undated, so not on the chart (give the label table a study_date column)": undated,
        "Unreadable, and counted as failed unless scored before": failed,
        "Images left out by the inclusion rules": len(selection.excluded),
        "Files refused when the data set was added, which are in no count": len(
            selection.dataset.refused
        ),
        "Results refused, as another patient has their accession number": len(stored.refused),
        "Labels that differ from those the tool already has, which were kept": differing,
    }
    return ScoresFed(
        **dict(stored) | {"warnings": [f"{what}: {n:,}." for what, n in warnings.items() if n]},
        tool=tool,
        version=version_name(model),
        studies=len(studies),
        failed=failed,
        undated=undated,
        labels_added=labels_added,
        unreadable=gathered.unreadable,
        excluded=selection.excluded,
    )


def _labels_by_file(
    selection: Selection, card: ModelCard, column: str | None
) -> dict[str, Integers]:
    try:
        reference = selection.reference(card, column)
    except InputError as error:
        raise InputError(f"{error} To store the scores alone, add --no-labels.") from error
    files = (case.file for case in selection.cases)
    return dict(zip(files, reference.values, strict=True)) if reference else {}


def _analysed(results: Results, version: str) -> set[str]:
    rows = results.version.equals(version) & results.decided & (results.replaced_by == 0)
    return {name.upper() for name in results.accession[rows].used()}


def _pooled(card: ModelCard, studies: NamedStudies, gathered: Gathered) -> Floats:
    files = (case.file for case in gathered.selection.cases)
    by_file = dict(zip(files, gathered.scores.under(CLEAN), strict=True))
    lost = {at.file for at in gathered.unreadable if at.reason not in NOT_FOR_THE_MODEL}
    pooled = np.full((len(studies), len(card.labels)), np.nan)
    for at, cases in enumerate(studies.values()):
        rows = [by_file[case.file] for case in cases if case.file in by_file]
        if rows and not any(case.file in lost for case in cases):
            pooled[at] = pool_scores(card, np.array(rows), card.pooling.study)[0]
    return pooled


def _offer_labels(
    file: ToolFile, card: ModelCard, studies: NamedStudies, truth: dict[str, Integers]
) -> tuple[int, int]:
    """How many were new, and how many differ from a stored label, which stands."""
    if not truth:
        return 0, 0
    results, stored = file.results(), file.table("labels", Labels)
    accessions = {name.upper(): name for name in results.accession.values}
    findings = {name_key(name): name for name in results.finding.values}
    pairs = zip(stored.accession.texts(), stored.finding.texts(), strict=True)
    known = dict(zip(pairs, stored.value.tolist(), strict=True))
    owners = dict(zip(results.accession.texts(), results.patient_id.texts(), strict=True))
    new, differing = {}, 0
    for (patient, name), cases in studies.items():
        accession = accessions.get(name.upper(), "")
        if owners.get(accession) not in ("", patient):
            continue
        values = pool_labels(card, np.array([truth[case.file] for case in cases])).tolist()
        for finding, value in zip(card.findings, values, strict=True):
            key = (accession, findings[name_key(finding)])
            if value != UNKNOWN and key in known:
                differing += known[key] != value
            elif value != UNKNOWN:
                new[key] = value
    added = Labels.build(
        accession=[at for at, _ in new], finding=[at for _, at in new], value=list(new.values())
    )
    if new:
        file.write("labels", Labels.joined([stored, added]))
    return len(new), differing
