"""Operations that give the window pictures and rows. They change nothing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import InstanceOf

from overread.domain.audit import CLASS_OF, Example
from overread.domain.audit_run import Audit
from overread.domain.cases import Case
from overread.domain.changes import Changes
from overread.domain.picture import Picture
from overread.domain.plan import CLEAN, Condition
from overread.domain.record import Booleans, Integers
from overread.domain.scores import UNKNOWN, Scores, finding_scores, flags
from overread.domain.sources import Source
from overread.jobs.gallery_orders import DrawPairs, PngPair
from overread.jobs.image_orders import PreviewShift, ReadPicture
from overread.operations.operation import Context, Request, operation
from overread.store.score_files import unpack_scores
from overread_models.card import InputSpec, ModelCard

REMOVED = "This study has been removed from the workspace."


class ListCases(Request):
    data: str


class ViewImage(Request):
    source: Source
    slice: int


class OpenScores(Request):
    run: str


class ViewShift(ViewImage):
    spec: InputSpec
    condition: Condition
    seed: int


@dataclass(frozen=True, eq=False)
class AuditScores:
    audit: Audit
    scores: Scores
    truth: Integers
    sources: dict[str, Source]
    """By hash; empty once the data set has been removed."""

    @property
    def card(self) -> ModelCard:
        return self.audit.model.card

    def scored(self, condition: Condition, label: str) -> Booleans:
        """The studies on which this finding was judged under this condition."""
        counted = self.scores.counted(condition, self.card.findings.index(label))
        return np.asarray(counted & ~np.isnan(self.scores.under(condition)).any(axis=1))

    def example(self, case: int, condition: Condition, label: str) -> Example:
        """Only for a study that is among the `scored`."""
        column = self.card.findings.index(label)
        pair = np.stack([self.scores.under(at)[case] for at in (CLEAN, condition)])
        scores, flagged = finding_scores(self.card, pair), flags(self.card, pair)
        image, index = self.scores.to_show(self.card, case, condition, label)
        truth = self.truth[case, column]
        return Example(
            image=image,
            slice=index,
            has_finding=None if truth == UNKNOWN else bool(truth),
            baseline_score=float(scores[0, column]),
            shifted_score=float(scores[1, column]),
            baseline_flagged=bool(flagged[0, column]),
            shifted_flagged=bool(flagged[1, column]),
        )

    def changes(self, condition: Condition, label: str) -> Changes:
        column = self.card.findings.index(label)
        cases = np.flatnonzero(self.scored(condition, label))
        pair = np.stack([self.scores.under(at)[cases] for at in (CLEAN, condition)])
        scores, truth = finding_scores(self.card, pair)[:, :, column], self.truth[cases, column]
        before, after = flags(self.card, pair)[:, :, column]
        changed = before != after
        wrong, right = changed & (before == truth), changed & (after == truth)
        cell = self.audit.cell(condition, label)
        behind_verdict = changed & (before == CLASS_OF[cell.measure]) if cell else changed
        moved = np.abs(scores[1] - scores[0])
        order = np.lexsort((-moved, ~behind_verdict, right, ~wrong, ~changed))
        return Changes(
            order=tuple(cases[order].tolist()),
            changed=int(changed.sum()),
            became_wrong=int(wrong.sum()),
            became_right=int(right.sum()),
            studies=len(self.truth),
        )


class ViewPairs(Request):
    scores: InstanceOf[AuditScores]
    examples: tuple[Example, ...]
    condition: Condition
    side: int


def telling_condition(audit: Audit, shift: str, label: str) -> Condition:
    """The level of the shift's first finding, or else its severest."""
    found = (at for at in audit.findings if (at.shift, at.label) == (shift, label))
    severest = [cell for cell in audit.cells if cell.shift == shift][-1]
    return Condition(shift=shift, level=next(found, severest).level)


def drawn_pairs(
    context: Context,
    scores: AuditScores,
    examples: Sequence[Example],
    condition: Condition,
    thumbnail_side: int | None = None,
) -> Iterator[PngPair | str]:
    """For each example, its pair or why it cannot be shown, from one order."""
    sources = scores.sources
    slices = tuple((sources[at.image], at.slice or 0) for at in examples if at.image in sources)
    seed = scores.audit.provenance.seed
    order = DrawPairs(slices, scores.card.input, condition, seed, thumbnail_side)
    drawn = context.workers.stream(order, context.job) if slices else iter(())
    for example in examples:
        yield next(drawn) if example.image in sources else REMOVED
    # A worker is kept warm only if its order is heard to the end.
    yield from drawn


@operation("cases")
def list_cases(context: Context, request: ListCases) -> list[Case]:
    """The cases of a data set."""
    return context.workspace.datasets.cases(request.data)


@operation("view image")
def view_image(context: Context, request: ViewImage) -> Picture:
    """An image at full size and depth."""
    return context.workers.ask(ReadPicture(request.source, request.slice), context.job)


@operation("open scores")
def open_scores(context: Context, request: OpenScores) -> AuditScores:
    """The score of every case under every condition of an audit."""
    workspace = context.workspace
    audit = workspace.runs.audit(request.run)
    scores, truth = unpack_scores(workspace.blobs.read(audit.provenance.scores_sha256))
    dataset = workspace.datasets.find(audit.data.name)
    if dataset is None:
        return AuditScores(audit, scores, truth, {})
    sources = {
        case.image.sha256: case.source(dataset.folder)
        for case in workspace.datasets.cases(audit.data.name)
    }
    return AuditScores(audit, scores, truth, sources)


@operation("view shift")
def view_shift(context: Context, request: ViewShift) -> list[Picture]:
    """An image as the model saw it, unchanged and shifted."""
    conditions = (CLEAN, request.condition)
    order = PreviewShift(request.source, request.slice, request.spec, conditions, request.seed)
    return list(context.workers.stream(order, context.job))


@operation("view pairs")
def view_pairs(context: Context, request: ViewPairs) -> list[PngPair | str]:
    """Thumbnails of several cases, unchanged and shifted."""
    return list(
        drawn_pairs(context, request.scores, request.examples, request.condition, request.side)
    )
