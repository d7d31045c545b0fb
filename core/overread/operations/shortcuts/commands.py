"""The shortcut checks of a whole data set, which need no model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from overread.domain.cases import Case, Excluded
from overread.domain.errors import InputError
from overread.domain.exclusions import excluded_by
from overread.domain.plan import CLEAN, AuditPlan
from overread.domain.record import Integers
from overread.domain.scores import UNKNOWN
from overread.domain.tools import ModelVersion
from overread.operations.audited import Audited
from overread.operations.fields import Argument, DataName, DeviceChoice, Split
from overread.operations.operation import Context, Operation, Request, operation
from overread.operations.score_gathering import gather_scores
from overread.operations.selection import Selection, select
from overread.operations.shortcuts.checked import CopiedFiles, DataChecked, SharedPatient
from overread.operations.shortcuts.examining import examine_overlap, examine_traits
from overread.operations.shortcuts.probing import probe_model
from overread.operations.shortcuts.reading import gather_traits, read_headers
from overread.operations.studies import group_studies, study_reference, study_scores, whole_studies
from overread.shortcuts.clues import SOURCE_COLUMNS
from overread.shortcuts.findings import shortcut_findings
from overread.shortcuts.targets import Target, card_targets, with_any_finding
from overread.tables.unaided import read_labels
from overread_models.card import means_no_finding


class CheckShortcuts(Request):
    data: DataName
    split: Split = None
    label_column: Annotated[str | None, Argument("COLUMN")] = Field(
        None, description="the table's column that holds the labels (default: found by name)"
    )
    model: str | None = Field(None, description="a model in the workspace, to probe as well")
    seed: int = Field(0, ge=0, lt=2**32, description="for the folds and the probes' sample")
    device: DeviceChoice = None


@dataclass(frozen=True, eq=False)
class _Subject:
    cases: list[Case]
    """One for each study."""
    targets: list[Target]
    labels: Mapping[str, Sequence[int]]
    """By file, in every split."""
    audited: Audited | None = None
    unscored: tuple[Excluded, ...] = ()


@operation("shortcuts", recorded=True)
def check_shortcuts(context: Context, request: CheckShortcuts) -> DataChecked:
    """Find what gives a data set's labels away, its duplicates, and patients in two splits."""
    selection = select(context.workspace, request.data, request.split)
    model = context.workspace.tools.get(request.model) if request.model else None
    left_out = {at.file for at in excluded_by(selection.dataset.inclusion, selection.all_cases)}
    whole = replace(selection, positions=list(range(len(selection.all_cases)))).without(left_out)
    if model is None:
        subject = _by_table(request, selection, whole)
    else:
        subject = _by_model(context, request, model, selection, whole)
    traits, faults = gather_traits(context, whole)
    if not traits:
        raise InputError(
            f"No image of '{request.data}' can be read. The first is {whole.cases[0].file}: "
            f"{faults[whole.cases[0].image.sha256]}. Connect the folder again, or add it anew."
        )
    headers = read_headers(context, selection, subject.cases)
    context.job.report("Checking for shortcuts")
    checks, notes = examine_traits(
        subject.cases,
        traits,
        subject.targets,
        _patients(subject.cases),
        request.seed,
        modality=model.card.modality if model else "other",
        headers=headers,
    )
    concerned = {case.file for case in selection.cases}
    overlap = examine_overlap(whole.cases, concerned, traits, subject.labels)
    audited = subject.audited and replace(subject.audited, traits=traits)
    probes = probe_model(context, audited, checks) if audited else ()
    unread = {at.file: faults[at.image.sha256] for at in whole.cases if at.image.sha256 in faults}
    unread |= {each.file: each.reason for each in subject.unscored}
    findings = shortcut_findings(checks, probes, overlap.summary, AuditPlan().tolerance)
    return DataChecked(
        traits=tuple(checks),
        probes=probes,
        overlap=overlap.summary,
        notes=(*notes, *(() if model else ("No model was named, so none was probed.",))),
        findings=tuple(at.model_copy(update={"rank": n}) for n, at in enumerate(findings, 1)),
        run=context.run_id,
        data=selection.dataset.name,
        split=request.split,
        model=request.model,
        studies=len(subject.cases),
        labels=tuple(target.label for target in subject.targets if target.label),
        duplicates=tuple(
            CopiedFiles(files=tuple(at.file for at in own), **each.model_dump(exclude={"cases"}))
            for each, own in overlap.groups
        ),
        shared_patients=tuple(
            SharedPatient(
                patient=own[0].patient,
                splits=tuple(sorted({case.split for case in own})),
                files=tuple(case.file for case in own),
            )
            for own in overlap.shared
        ),
        unreadable=tuple(Excluded(file=file, reason=why) for file, why in unread.items()),
    )


def _by_table(request: CheckShortcuts, selection: Selection, whole: Selection) -> _Subject:
    cases = selection.cases
    studies = group_studies(cases)
    first = [cases[members[0]] for members in studies]
    table = read_labels(whole.dataset, whole.all_cases, request.label_column, SOURCE_COLUMNS)
    if table is None or not table.values:
        return _Subject(first, [], {})
    targets = []
    for name, values in table.values.items():
        own, deciding = values[selection.positions].tolist(), int(not means_no_finding(name))
        answers = [{own[at] for at in members} for members in studies]
        truth = [deciding if deciding in each else max(each, default=UNKNOWN) for each in answers]
        targets.append(Target(name, np.array(truth)))
    labels = _by_file(whole.all_cases, np.column_stack(list(table.values.values())))
    return _Subject(first, with_any_finding(targets, several=table.several), labels)


def _by_model(
    context: Context,
    request: CheckShortcuts,
    model: ModelVersion,
    selection: Selection,
    whole: Selection,
) -> _Subject:
    card, column = model.card, request.label_column
    everywhere = whole.reference(card, column)
    gathered = gather_scores(context, model, selection, [CLEAN], 0, request.device)
    gathered = whole_studies(selection, gathered)
    cases = gathered.selection.cases
    studies = group_studies(cases)
    first = [cases[members[0]] for members in studies]
    reference = study_reference(card, gathered.selection.reference(card, column), studies)
    baseline = study_scores(card, gathered.scores, studies).under(CLEAN)
    audited = Audited(
        model=model,
        plan=AuditPlan(),
        selection=gathered.selection,
        studies=studies,
        baseline=baseline,
        truth=reference.values if reference else None,
        label_column=column,
        patients=_patients(first),
        traits={},
        seed=request.seed,
        resamples=0,
        device=request.device,
    )
    targets = card_targets(card, reference.values, baseline) if reference else []
    labels = _by_file(whole.cases, everywhere.values) if everywhere else {}
    return _Subject(first, targets, labels, audited, gathered.unreadable)


def _by_file(cases: Sequence[Case], values: Integers) -> dict[str, list[int]]:
    return dict(zip((case.file for case in cases), values.tolist(), strict=True))


def _patients(cases: Sequence[Case]) -> Integers:
    return np.unique([case.patient for case in cases], return_inverse=True)[1]


COMMANDS: tuple[Operation[Any, Any], ...] = (check_shortcuts,)
