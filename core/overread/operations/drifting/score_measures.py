"""The scores of both sides' images: the model's own, or those that the tool reported."""

from collections.abc import Sequence

import numpy as np

from overread.domain.cases import Case
from overread.domain.columns import Coded
from overread.domain.plan import CLEAN
from overread.domain.pooling import pool_scores
from overread.domain.record import Floats, Integers
from overread.domain.scores import UNKNOWN, finding_scores, flags
from overread.domain.settings import Device
from overread.domain.tools import ModelVersion
from overread.domain.wording import label_text
from overread.drift.measures import Measure, Question
from overread.jobs.drift_orders import Described
from overread.monitor.denominator import once_each
from overread.operations.drifting.sides import Side
from overread.operations.operation import Context
from overread.operations.score_gathering import gather_scores
from overread_models.card import ModelCard


def scores_beside_features(card: ModelCard, described: Sequence[Described]) -> list[Measure]:
    slices = (at.scores for at in described if at.scores is not None)
    return _of_card(
        card, np.array([pool_scores(card, at, card.pooling.volume)[0] for at in slices])
    )


def scores_of_model(
    context: Context, model: ModelVersion, sides: Sequence[Side], device: Device | None
) -> list[Measure]:
    rows = []
    for side in sides:
        others = {case.file for case in side.selection.cases} - {case.file for case in side.drawn}
        drawn = side.selection.without(others)
        scores = gather_scores(context, model, drawn, [CLEAN], 0, device).scores
        known = dict(zip(scores.images, scores.under(CLEAN), strict=True))
        blank = np.full(len(model.card.labels), np.nan)
        rows += [known.get(case.image.sha256, blank) for case in side.drawn]
    return _of_card(model.card, np.array(rows))


def stored_scores(context: Context, tool: str, cases: Sequence[Case]) -> list[Measure]:
    with context.workspace.tool_files.reading(tool) as file:
        stored, thresholds = file.results().standing(), file.profile().thresholds
    results = once_each(stored.with_thresholds(thresholds))
    study = _study_codes(cases, results.accession)
    measures = []
    for finding in results.finding.used():
        own = results.of_finding(finding)
        # The last place stands for a study without a result.
        score = np.full(len(own.accession.values) + 1, np.nan)
        flag = np.full(len(score), UNKNOWN)
        score[own.accession.codes] = own.score
        flag[own.accession.codes] = np.where(own.decided, own.flag, UNKNOWN)
        measures.append(_measure(finding, score[study], flag[study]))
    lacking = "has a result from this tool"
    return measures or [Measure("score", "Scores", "scores", [""] * len(cases), lacking=lacking)]


def _study_codes(cases: Sequence[Case], accessions: Coded) -> Integers:
    code = {name: at for at, name in enumerate(accessions.values)}
    names = ((at.image.accession, at.image.study_uid, at.marked_file, at.file) for at in cases)
    return np.array([next((code[at] for at in each if at in code), -1) for each in names])


def _of_card(card: ModelCard, scores: Floats) -> list[Measure]:
    values = finding_scores(card, scores)
    flagged = np.where(np.isnan(values), UNKNOWN, flags(card, scores))
    return [_measure(name, values[:, at], flagged[:, at]) for at, name in enumerate(card.findings)]


def _measure(finding: str, scores: Floats, flagged: Integers) -> Measure:
    name, lacking = f"score:{finding}", "has a result from this tool"
    if np.isnan(scores).all():
        words = [("not flagged", "flagged", "")[at] for at in flagged]
        return Measure(name, f"Flags for {label_text(finding)}", "scores", words, lacking=lacking)
    question = Question("flagged", flagged == 1, flagged != UNKNOWN)
    title = f"Scores for {label_text(finding)}"
    return Measure(name, title, "scores", scores, flags=question, lacking=lacking)
