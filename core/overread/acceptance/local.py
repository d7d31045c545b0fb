"""What a tool's accuracy means for one department's day."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from overread.acceptance.figures import Figures
from overread.domain.acceptance import Local
from overread.domain.audit import Estimate
from overread.domain.record import Booleans
from overread.domain.results import ANALYSED, UNDATED, Results
from overread.metrics.draws import Draws
from overread.metrics.estimates import estimate
from overread.metrics.proportions import proportion

_DAYS_LOOKED_BACK = 364
_FEWEST_DAYS = 7
_NO_PREVALENCE = "the local prevalence is not given"


@dataclass(frozen=True)
class Volume:
    studies_per_day: float
    period: tuple[date, date] | None = None
    """Of the results that it was counted from. None if it was given."""


def volume_of(results: Results) -> Volume | None:
    """Analysed studies per calendar day over the last year of results, each study once."""
    rows = (results.status == ANALYSED) & (results.day != UNDATED)
    if not rows.any():
        return None
    rows &= results.day > results.day[rows].max() - _DAYS_LOOKED_BACK
    first, last = int(results.day[rows].min()), int(results.day[rows].max())
    if (days := last - first + 1) < _FEWEST_DAYS:
        return None
    studies = np.count_nonzero(np.bincount(results.accession.codes[rows]))
    return Volume(float(studies / days), (date.fromordinal(first), date.fromordinal(last)))


def local_figures(figures: Figures, prevalence: float | None, volume: Volume | None) -> Local:
    cases = figures.cases
    if prevalence is None and cases.is_untypical and not cases.spoilt:
        ppv = npv = missed = false = Estimate(n=0, patients=0, not_estimable=_NO_PREVALENCE)
        used = None
    elif prevalence is None:
        ppv, npv = figures.estimate("ppv"), figures.estimate("npv")
        missed = _share_of_all(figures, cases.positive & ~cases.flagged, "sensitivity")
        false = _share_of_all(figures, ~cases.positive & cases.flagged, "specificity")
        rows = cases.decided if cases.decided.any() else cases.analysed
        # Among flagged studies alone, the share with the finding is the PPV and no prevalence.
        is_known = rows.any() and not cases.spoilt
        used = float(cases.positive[rows].mean()) if is_known else None
    else:
        ppv, npv = _predictive_values(figures, prevalence)
        missed = _scaled(_complement(figures.estimate("sensitivity")), prevalence)
        false = _scaled(_complement(figures.estimate("specificity")), 1 - prevalence)
        used = prevalence
    return Local(
        label=cases.finding,
        prevalence=used,
        prevalence_from="sample" if prevalence is None else "given",
        studies_per_day=volume.studies_per_day if volume else None,
        volume_from=None if volume is None else "results" if volume.period else "given",
        ppv=ppv,
        npv=npv,
        missed_per_day=_per_day(missed, volume),
        false_flags_per_day=_per_day(false, volume),
        basis=_basis(prevalence is not None, cases.is_untypical, volume),
    )


def _share_of_all(figures: Figures, errors: Booleans, rests_on: str) -> Estimate:
    if why := figures.obstacle(rests_on):
        return Estimate(n=0, patients=0, not_estimable=why)
    if (figure := figures.estimate(rests_on)).value is None:
        return figure
    rows = figures.cases.decided
    return proportion(errors[rows], figures.cases.patients[rows], "")


def _predictive_values(figures: Figures, prevalence: float) -> tuple[Estimate, Estimate]:
    if why := figures.obstacle("sensitivity"):
        nothing = Estimate(n=0, patients=0, not_estimable=why)
        return nothing, nothing
    for metric in ("sensitivity", "specificity"):
        if (figure := figures.estimate(metric)).value is None:
            return figure, figure
    found, cleared = (figures.draws(metric).values for metric in ("sensitivity", "specificity"))
    true_flags, true_clear = prevalence * found, (1 - prevalence) * cleared
    flags = true_flags + (1 - prevalence) * (1 - cleared)
    not_flagged = true_clear + prevalence * (1 - found)
    everyone = np.flatnonzero(figures.cases.decided)
    with np.errstate(invalid="ignore"):
        ppv = Draws(true_flags / flags, everyone, "no case was flagged")
        npv = Draws(true_clear / not_flagged, everyone, "every case was flagged")
    return estimate(ppv, figures.resampling), estimate(npv, figures.resampling)


def _complement(share: Estimate) -> Estimate:
    if share.value is None or share.low is None or share.high is None:
        return share
    turned = {"value": 1 - share.value, "low": 1 - share.high, "high": 1 - share.low}
    return share.model_copy(update=turned)


def _scaled(figure: Estimate, factor: float) -> Estimate:
    if figure.value is None:
        return figure
    names = ("value", "low", "high")
    return figure.model_copy(update={name: getattr(figure, name) * factor for name in names})


def _per_day(share: Estimate, volume: Volume | None) -> Estimate:
    if volume:
        return _scaled(share, volume.studies_per_day)
    why = share.not_estimable or "the number of studies a day is not known"
    return Estimate(n=share.n, patients=share.patients, not_estimable=why)


def _basis(prevalence_given: bool, is_untypical: bool, volume: Volume | None) -> str:
    prevalence = "that of the labelled studies"
    if prevalence_given:
        prevalence = "as given"
    elif is_untypical:
        prevalence = "not known, as the labelled studies are not typical of the rest"
    if volume is None:
        studies = "not known, as the results lack a week of dates; give them to see daily figures"
    elif volume.period:
        studies = "from the results of {} to {}, per calendar day".format(*volume.period)
    else:
        studies = "as given"
    return f"Prevalence is {prevalence}. Studies a day are {studies}."
