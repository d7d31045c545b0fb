"""The shortcut checks of an audit."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from overread.domain.acquisition import Acquisition
from overread.domain.cases import Case
from overread.domain.record import Floats, Integers
from overread.domain.shortcuts import Overlap, Shortcuts, TraitCheck
from overread.domain.traits import FINGERPRINT
from overread.domain.traits import TRAITS_VERSION as TRAITS_VERSION
from overread.operations.audited import Audited
from overread.operations.operation import Context
from overread.operations.shortcuts.probing import probe_model, unprobed
from overread.shortcuts.clues import picture_clues, record_clues
from overread.shortcuts.findings import shortcut_findings
from overread.shortcuts.overlap import Group, find_copies, shared_patients, summarise_overlap
from overread.shortcuts.targets import Target, card_targets
from overread.shortcuts.trait_checks import check_traits

_HEADERS_UNREAD = (
    "Of the DICOM headers, an audit uses what was indexed; `overread shortcuts` also reads the "
    "institution and the technique."
)


@dataclass(frozen=True, eq=False)
class Overlapping:
    summary: Overlap
    groups: list[Group]
    shared: list[list[Case]]


def examine_shortcuts(context: Context, audited: Audited) -> Shortcuts:
    context.job.report("Checking for shortcuts")
    card, selection, cases = audited.model.card, audited.selection, audited.first_images
    targets = [] if audited.truth is None else card_targets(card, audited.truth, audited.baseline)
    checks, notes = examine_traits(
        cases, audited.traits, targets, audited.patients, audited.seed, modality=card.modality
    )
    if checks and any(case.image.is_dicom for case in cases):
        notes.append(_HEADERS_UNREAD)
    reference = None if audited.truth is None else selection.reference(card, audited.label_column)
    labels = {}
    if reference:
        files = (case.file for case in selection.cases)
        labels = dict(zip(files, reference.values.tolist(), strict=True))
    concerned = {case.file for case in selection.cases}
    overlap = examine_overlap(selection.all_cases, concerned, audited.traits, labels).summary
    probes = unprobed("The plan leaves the probes out (--probes puts them in)")
    if audited.plan.probes:
        probes = probe_model(context, audited, checks)
    return Shortcuts(
        traits=tuple(checks),
        probes=probes,
        overlap=overlap,
        notes=tuple(notes),
        findings=shortcut_findings(checks, probes, overlap, audited.plan.tolerance),
    )


def examine_traits(
    cases: Sequence[Case],
    traits: Mapping[str, Floats],
    targets: Sequence[Target],
    patients: Integers,
    seed: int,
    *,
    modality: str,
    headers: Sequence[Acquisition] = (),
) -> tuple[list[TraitCheck], list[str]]:
    """With notes on what was not checked. `cases` has one image for each study."""
    if not targets:
        return [], ["Without labels, there is nothing for a trait to give away."]
    unknown = np.full(FINGERPRINT.start, np.nan)
    rows = np.array([traits.get(case.image.sha256, unknown)[: len(unknown)] for case in cases])
    clues = [
        *record_clues(cases, headers),
        *picture_clues(rows, has_border=modality != "histology"),
    ]
    checks = check_traits(clues, targets, patients, seed)
    return checks, [] if checks else ["Every trait is unknown, or the same in every study."]


def examine_overlap(
    cases: Sequence[Case],
    concerned: Collection[str],
    traits: Mapping[str, Floats],
    labels: Mapping[str, Sequence[int]],
) -> Overlapping:
    groups = find_copies(cases, concerned, traits, labels)
    shared = shared_patients(cases, concerned)
    summary = summarise_overlap(cases, concerned, traits, groups, shared)
    return Overlapping(summary, groups, shared or [])
