"""The points of the ROC curve and of the calibration chart."""

import numpy as np

from overread.acceptance.figures import Figures, weights_by_score
from overread.domain.acceptance import Band, Curves
from overread.metrics.calibration import ECE_BINS
from overread.metrics.proportions import proportion

_MOST_POINTS = 200


def curves_of(figures: Figures) -> Curves:
    return Curves(
        label=figures.cases.finding,
        roc=() if figures.obstacle("auroc") else _roc(figures),
        calibration=() if figures.obstacle("ece") else _bands(figures),
    )


def _roc(figures: Figures) -> tuple[tuple[float, float], ...]:
    cases = figures.cases
    weights = weights_by_score(cases.said.score[cases.scored], cases.positive[cases.scored])
    if not all(each.any() for each in weights):
        return ()
    found, false = (np.r_[0, each[::-1].cumsum()] / each.sum() for each in weights)
    # Evenly along the curve, with both ends of any long stride.
    reached = np.searchsorted(found + false, np.linspace(0, 2, _MOST_POINTS // 2))
    kept = np.unique(np.clip([reached - 1, reached], 0, len(found) - 1))
    return tuple(zip(false[kept].round(5).tolist(), found[kept].round(5).tolist(), strict=True))


def _bands(figures: Figures) -> tuple[Band, ...]:
    cases, rows = figures.cases, figures.cases.scored
    scores, positive, patients = cases.said.score[rows], cases.positive[rows], cases.patients[rows]
    bands = np.minimum((scores * ECE_BINS).astype(int), ECE_BINS - 1)
    return tuple(
        Band(
            mean_score=float(scores[within].mean()),
            observed=proportion(positive[within], patients[within], ""),
        )
        for within in (bands == band for band in np.unique(bands))
    )
