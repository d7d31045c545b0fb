"""The images to explain, and those on which the generators draw."""

from dataclasses import dataclass, field, replace

import numpy as np

from overread.domain.cases import Excluded
from overread.domain.errors import InputError
from overread.domain.explanation import Examples
from overread.domain.plan import CLEAN
from overread.domain.scores import NO_SLICE, UNKNOWN, Reference, flags
from overread.domain.settings import Device
from overread.domain.tools import ModelVersion
from overread.jobs.explain_orders import Example, Shown, Site
from overread.operations.learning.cohorts import role_of
from overread.operations.learning.parting import carve, groups_of, positions_in
from overread.operations.operation import Context
from overread.operations.score_gathering import gather_scores
from overread.operations.selection import Selection, select
from overread_models.card import means_no_finding

_MOST_EXAMPLES, _MOST_TO_MEASURE_THE_PRIOR = 1000, 48
_SELECT_SHARE = 0.15
_SCORED_AT_ONCE = 500


@dataclass(frozen=True)
class Chooser:
    context: Context
    model: ModelVersion
    label: str
    label_column: str | None
    device: Device | None
    notes: set[str] = field(default_factory=set)

    def scored(self, selection: Selection) -> tuple[list[Example], tuple[Excluded, ...]]:
        """A volume stands for the slice that speaks most for the label."""
        card = self.model.card
        gathered = gather_scores(self.context, self.model, selection, [CLEAN], 0, self.device)
        read, scores = gathered.selection, gathered.scores.under(CLEAN)
        finding, column = card.findings.index(self.label), card.labels.index(self.label)
        reference, calls = self._reference(read), flags(card, scores)
        abnormal = [not means_no_finding(name) for name in card.findings]
        deciding, examples = gathered.scores.deciding, []
        for at, case in enumerate(read.cases):
            index = NO_SLICE if deciding is None else int(deciding[0, at, column, 1])
            truth = reference.values[at, finding] if reference else UNKNOWN
            example = Example(
                file=case.file,
                source=case.source(read.dataset.folder),
                slice=None if index == NO_SLICE else index,
                patient=case.patient,
                printable=not case.image.burned_in_text,
                has_finding=None if truth == UNKNOWN else bool(truth),
                score=float(scores[at, column]),
                flagged=bool(calls[at, finding]),
                called_normal=not calls[at, abnormal].any(),
            )
            examples.append(example)
        return examples, gathered.unreadable

    def with_call(
        self, selection: Selection, limit: int | None, *, flagged: bool
    ) -> tuple[list[Example], int, list[Excluded]]:
        """At least `limit` if there are, how many were scored, and those that could not be."""
        order = _shuffled(selection, selection.positions) if limit else selection.positions
        found: list[Example] = []
        scored, unreadable, at_once = 0, list[Excluded](), _SCORED_AT_ONCE if limit else len(order)
        for start in range(0, len(order), at_once):
            examples, lost = self.scored(replace(selection, positions=order[start:][:at_once]))
            found += [each for each in examples if each.flagged == flagged]
            scored += len(examples)
            unreadable += lost
            if limit and len(found) >= limit:
                break
        return found, scored, unreadable

    def site(self, data: str, prior_steps: int) -> tuple[Site, Examples]:
        whole = select(self.context.workspace, data, None)
        fit, chosen, split = _parted(whole)
        examples, _ = self.scored(replace(whole, positions=_shuffled(whole, fit)[:_MOST_EXAMPLES]))
        # A donor's detail is pasted into other patients' images, and with it any burned-in name.
        examples = [each for each in examples if each.printable] or examples
        unseen = (whole.all_cases[at] for at in _shuffled(whole, chosen))
        selection = [
            Shown(at.file, at.source(whole.dataset.folder), at.image.slices // 2, "", False, None)
            for at in list(unseen)[:_MOST_TO_MEASURE_THE_PRIOR]
        ]
        cache = self.context.workspace.site_cache
        labelled = sum(each.has_finding is not None for each in examples)
        return (
            Site(tuple(examples), tuple(selection), cache, prior_steps),
            Examples(data=data, split=split, images=len(examples), labelled=labelled),
        )

    def _reference(self, selection: Selection) -> Reference | None:
        try:
            return selection.reference(self.model.card, self.label_column)
        except InputError:
            if self.label_column:
                raise
        self.notes.add(
            f"The labels of '{selection.dataset.name}' were not used, as they do not fit this "
            "model. --label-column can name the right ones."
        )
        return None


def _parted(whole: Selection) -> tuple[list[int], list[int], str | None]:
    """Those to fit on, those to measure the prior on, and the name of the former's split."""
    cases = whole.all_cases
    if not any(case.split.strip() for case in cases):
        groups = groups_of(cases, np.zeros((len(cases), 1), int), whole.positions)
        chosen, fitted = carve(groups, _SELECT_SHARE)
        return positions_in(fitted), positions_in(chosen), None
    fit, unseen = (
        [at for at in whole.positions if role_of(cases[at].split) == role]
        for role in ("fit", "select")
    )
    if not fit:
        raise InputError(
            f"'{whole.dataset.name}' has no split named 'train', and no other is ever learnt "
            f"from. It has: {', '.join(whole.dataset.splits)}. Name a data set of such images "
            "with --learn-from."
        )
    return fit, unseen, cases[fit[0]].split


def _shuffled(selection: Selection, positions: list[int]) -> list[int]:
    """By their hashes, so that a sample is fair and always the same."""
    return sorted(positions, key=lambda at: selection.all_cases[at].image.sha256)
