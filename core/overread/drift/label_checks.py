"""Whether a tool's labels can tell what its scores mean."""

import numpy as np
from scipy import stats

from overread.domain.record import Booleans, Integers
from overread.domain.results import Results
from overread.domain.scores import UNKNOWN

FEWEST = 20
_NEARLY_ALL = 0.9
# Strict, so that a sample which really is random is hardly ever turned away.
_UNLIKELY = 0.002
_RANDOM = "Label a random sample, or every study of some weeks."


def why_too_few(results: Results, truth: Integers) -> str | None:
    labelled, flagged = truth != UNKNOWN, results.flag == 1
    if not labelled.any():
        return "No study with a score has a label from a label table."
    kinds = {
        "with the finding": truth == 1,
        "without the finding": truth == 0,
        "that were flagged": labelled & flagged,
        "that were not flagged": labelled & ~flagged,
    }
    for kind, rows in kinds.items():
        if (patients := len(np.unique(results.patients()[rows]))) < FEWEST:
            return f"It has labels for {patients} patients {kind}, and needs {FEWEST}."
    return None


def labelled_days(results: Results, truth: Integers) -> Booleans:
    """The studies that the labelled ones were chosen from."""
    return np.isin(results.day, results.day[truth != UNKNOWN])


def why_biased(results: Results, truth: Integers) -> str | None:
    """Choosing studies by their flag does no harm, but choosing them by the truth does.

    The two cannot be told apart, unless nearly every flagged study was labelled.
    """
    pool = labelled_days(results, truth)
    labelled, flagged, score = truth[pool] != UNKNOWN, results.flag[pool] == 1, results.score[pool]
    if labelled.mean() >= _NEARLY_ALL:
        return None
    # Studies of one patient are alike, which makes chance differences larger.
    sizes = np.bincount(results.patients()[pool][labelled])
    limit = stats.norm.isf(_UNLIKELY / 2) * np.sqrt((sizes**2).sum() / sizes.sum())
    every_flag = labelled[flagged].mean() >= _NEARLY_ALL
    if not every_flag and abs(_contrast(flagged, labelled)) > limit:
        return (
            f"Its labels are not a fair sample: {flagged[labelled].mean():.0%} of the labelled "
            f"studies were flagged, against {flagged.mean():.0%} of all on those days. {_RANDOM}"
        )
    for name, side in (("unflagged", ~flagged), ("flagged", flagged)):
        if abs(_contrast(stats.rankdata(score[side]), labelled[side])) > limit:
            return (
                f"Its labels are not a fair sample: the {name} studies that have them differ in "
                f"score from those that do not. {_RANDOM}"
            )
    positive = truth[pool] == 1
    if every_flag and positive[labelled & ~flagged].mean() >= positive[labelled & flagged].mean():
        return f"Its labelled unflagged studies seem to have been chosen as missed cases. {_RANDOM}"
    return None


def _contrast(values: np.ndarray, chosen: Booleans) -> float:
    """How far the chosen values' mean is from that of all, in standard errors."""
    taken, total = chosen.sum(), len(chosen)
    if taken in (0, total) or not values.std():
        return 0.0
    error = values.std() * np.sqrt((total - taken) / (total - 1) / taken)
    return float((values[chosen].mean() - values.mean()) / error)
