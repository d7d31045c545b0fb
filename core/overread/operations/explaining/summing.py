"""The figures of many explained cases, and their mean edit."""

from collections.abc import Sequence

import numpy as np

from overread.domain.audit import Estimate
from overread.domain.case_pictures import CasePictures, MeanPictures, grey, plain
from overread.domain.explanation import ExplainedCase, Summary
from overread.domain.record import Floats

_RESAMPLES = 2000
_FEWEST_PATIENTS = 10


def summarised(cases: Sequence[ExplainedCase], patients: Sequence[str]) -> Summary:
    best = [case.candidates[case.best] for case in cases]
    credible = [(edit, who) for edit, who in zip(best, patients, strict=True) if edit.credible]
    figures: dict[str, Sequence[float]] = {
        "cpg": [edit.cpg * edit.credible for edit in best],
        "cfr": [edit.credible for edit in best],
        "ssim": [edit.ssim for edit in best],
        "sip": [edit.sip for edit in best],
    }
    estimates = {name: _estimate(values, patients) for name, values in figures.items()}
    for name, field in (("outside_anatomy", "outside_anatomy"), ("second_model", "flips_second")):
        known = [(at, who) for edit, who in credible if (at := getattr(edit, field)) is not None]
        if known:
            estimates[name] = _estimate(*zip(*known, strict=True))
    means = {name: float(np.mean(values)) for name, values in figures.items()}
    return Summary(**means, estimates=estimates)


def _estimate(figures: Sequence[float], names: Sequence[str]) -> Estimate:
    # SciPy is slow to import, and the window must open at once.
    from overread.metrics.proportions import proportion
    from overread.metrics.resampling import Resampling

    values, patients = np.array(figures), np.unique(names, return_inverse=True)[1]
    if values.dtype == bool:
        return proportion(values, patients, "there are no cases")
    mean = Estimate(value=float(values.mean()), n=len(values), patients=len(set(names)))
    if mean.patients < _FEWEST_PATIENTS:
        return mean.model_copy(update={"not_estimable": "too few patients"})
    resampling, everyone = Resampling(patients, 0, _RESAMPLES), np.arange(len(values))
    sums, sizes = (resampling.totals(everyone, 0 * everyone, 1, at) for at in (values, None))
    low, high = np.quantile((sums / sizes)[1:], [0.025, 0.975]).tolist()
    return mean.model_copy(update={"low": low, "high": high})


class RunningMean:
    """Of the credible edits, as the images lie: they are not aligned."""

    def __init__(self) -> None:
        self.cases = self._outlines = 0
        self._original = self._change = self._anatomy = np.zeros(())

    def add(self, case: ExplainedCase, pictures: CasePictures) -> None:
        if case.chosen is None:
            return
        original = grey(plain(pictures.original).values)
        self._original = self._original + original
        self._change = self._change + grey(plain(pictures.candidates[case.best]).values) - original
        self.cases += 1
        if pictures.anatomy is not None:
            self._anatomy = self._anatomy + pictures.anatomy / 255
            self._outlines += 1

    def pictures(self) -> MeanPictures:
        def mean(total: Floats, count: int) -> Floats:
            return (total / count).astype(np.float32)

        anatomy = mean(self._anatomy, self._outlines) if self._outlines else None
        original, change = mean(self._original, self.cases), mean(self._change, self.cases)
        return MeanPictures(original, change, anatomy)
