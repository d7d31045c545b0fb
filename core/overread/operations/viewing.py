"""Operations that give the window pictures and rows. They change nothing."""

from dataclasses import dataclass

import numpy as np

from overread.domain.audit import CLASS_OF
from overread.domain.audit_run import Audit
from overread.domain.cases import Case
from overread.domain.picture import Picture
from overread.domain.plan import CLEAN, Condition
from overread.domain.record import Integers
from overread.domain.scores import Scores, finding_scores, flags
from overread.domain.sources import Source
from overread.jobs.image_orders import PreviewShift, ReadPicture
from overread.operations.operation import Context, Request, operation
from overread.store.score_files import unpack_scores
from overread_models.card import InputSpec, ModelCard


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

    def outcome(self, case: int, condition: Condition, label: str) -> tuple[float, bool]:
        """The score, and whether it is a flag."""
        column, scores = self.card.findings.index(label), self.scores.under(condition)[case]
        score = finding_scores(self.card, scores)[column]
        return float(score), bool(flags(self.card, scores)[column])

    def most_changed(self, condition: Condition, label: str) -> list[int]:
        """Every case: those behind the verdict, then other changed calls, then the rest."""
        column = self.card.findings.index(label)
        pair = np.stack([self.scores.under(CLEAN), self.scores.under(condition)])
        scores, flagged = finding_scores(self.card, pair), flags(self.card, pair)
        moved = np.abs(scores[1, :, column] - scores[0, :, column])
        before, after = flagged[:, :, column]
        failed = before != after
        if cell := self.audit.cell(condition, label):
            truth = self.truth[:, column] if self.audit.labelled else before
            failed &= (before == truth) & (truth == CLASS_OF[cell.measure])
        return list(np.lexsort((-moved, before == after, ~failed)).tolist())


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
