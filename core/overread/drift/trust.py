"""Which versions' scores have earned the word "calibrated", and the estimate that follows."""

import numpy as np

from overread.domain.date_range import DateRange
from overread.domain.expectation import Calibrated, FindingEstimate
from overread.domain.record import Integers
from overread.domain.results import UNDATED, Labels, Results
from overread.domain.scores import UNKNOWN
from overread.domain.wording import count
from overread.drift.calibration import Calibration, fit
from overread.drift.estimation import Trusted, by_month, expect
from overread.drift.label_checks import labelled_days, why_biased, why_too_few

_LEAST_WITH_SCORES = 0.99
_BEYOND_CHANCE = 3.3
_REMEDY = (
    "Add labels for a fair sample of studies on the Performance tab or with `overread labels "
    "add`, or, if the scores are known to be probabilities here, say so in the tool's record."
)


def estimate_finding(
    every_version: Results, seen: Results, labels: Labels, period: DateRange | None, vouched: bool
) -> FindingEstimate:
    """Both tables are of one finding. `seen` has each study once, as clinicians saw it."""
    finding = seen.finding.at(0)
    if period:
        first, last = period.first.toordinal(), period.last.toordinal()
        seen = seen[(seen.day != UNDATED) & (seen.day >= first) & (seen.day <= last)]
    decided = seen[seen.decided]
    scored = decided[np.isfinite(decided.score)]
    if why := _why_no_scores(seen, decided, scored):
        return FindingEstimate(finding=finding, not_estimable=why)
    usable = every_version[every_version.decided & np.isfinite(every_version.score)]
    trusted, bases, refusals, several = {}, [], [], len(usable.version.used()) > 1
    # The answers of review queues are drawn unevenly on purpose.
    tabled = labels[labels.finding.equals(finding) & labels.source.equals("")]
    for version in scored.version.used():
        own = usable[usable.version.equals(version)]
        named = f"Version {version or 'not stated'}: " * several
        earned = _earn(own, _truth(own, tabled), vouched)
        if isinstance(earned, str):
            refusals.append(f"{named}{earned}")
        else:
            trusted[version], basis = earned
            bases.append(basis.model_copy(update={"text": f"{named}{basis.text}"}))
    if not trusted:
        why = f"Its scores are not known to be calibrated. {' '.join(refusals)} {_REMEDY}"
        return FindingEstimate(finding=finding, not_estimable=why)
    covered = scored[
        np.array([at in trusted for at in scored.version.values])[scored.version.codes]
    ]
    notes = []
    if left_out := len(seen) - len(covered):
        notes.append(
            f"The estimate leaves out {count(left_out, 'study')} without a decision or a "
            "calibrated score. Cases missed among them are not counted."
        )
    # Within a flag, a review's answers are a fair sample too, so they can refute an estimate.
    own_labels = labels[labels.finding.equals(finding)]
    return FindingEstimate(
        finding=finding,
        calibration=tuple(bases),
        period=expect(covered, trusted, _truth(covered, own_labels)),
        months=tuple(
            expect(month, trusted, _truth(month, own_labels)) for month in by_month(covered)
        ),
        notes=(*notes, *refusals),
    )


def _why_no_scores(seen: Results, decided: Results, scored: Results) -> str | None:
    if not len(seen):
        return "It has no dated results in this period. Choose another."
    if not np.isfinite(seen.score).any():
        return "Its results have no scores. Import results that have them."
    if not len(decided):
        return "Its scores have no threshold. Give one in the tool's record."
    if len(scored) < _LEAST_WITH_SCORES * len(decided):
        return (
            f"{len(decided) - len(scored):,} of its {len(decided):,} results have no score, and "
            "missed cases hide among those. Import a score for every study, flagged or not."
        )
    return None


def _truth(results: Results, labels: Labels) -> Integers:
    by_study = np.full(len(results.accession.values) + 1, UNKNOWN)
    by_study[labels.accession.codes_in(results.accession)] = labels.value
    return by_study[results.accession.codes]


def _earn(results: Results, truth: Integers, vouched: bool) -> tuple[Trusted, Calibrated] | str:
    """Or why not. Labels outrank the owner's word."""
    labelled = truth != UNKNOWN
    as_odds = bool(results.score.min() >= 0 and results.score.max() <= 1)
    basis = {"version": results.version.at(0), "labelled": int(labelled.sum())}
    if not (why := why_too_few(results, truth) or why_biased(results, truth)):
        pool = results[labelled_days(results, truth)]
        calibration = fit(results[labelled], truth[labelled], as_odds=as_odds)
        text = (
            f"Calibration was fitted on {count(labelled.sum(), 'labelled study')}, "
            f"{(truth == 1).sum():,} with the finding, and its uncertainty is in the intervals. "
            "It assumes that studies were not picked for labelling by what they showed."
        )
        return _trusted(calibration, pool), Calibrated(**basis, basis="labels", text=text)
    if not vouched:
        return why
    if not as_odds:
        return "They lie outside 0 to 1, so they are not the probabilities that its record says."
    if against := _contradiction(results, truth):
        return against
    text = (
        "The tool's record vouches that its scores are probabilities here. Labels have not "
        "confirmed that, and the intervals do not allow for its being wrong."
    )
    return _trusted(Calibration(), results), Calibrated(**basis, basis="vouched", text=text)


def _trusted(calibration: Calibration, among: Results) -> Trusted:
    return Trusted(calibration, float(among.flag.mean()), len(np.unique(among.patients())))


def _contradiction(results: Results, truth: Integers) -> str | None:
    for flag, name in enumerate(("unflagged", "flagged")):
        rows = (truth != UNKNOWN) & (results.flag == flag)
        scores, found = results.score[rows], int(truth[rows].sum())
        # The extra case keeps one surprise among near-certain scores from deciding it.
        if abs(found - scores.sum()) > _BEYOND_CHANCE * np.sqrt((scores * (1 - scores)).sum()) + 1:
            return (
                f"Its record vouches for them, but its labels disagree: {found:,} of "
                f"{rows.sum():,} {name} studies had the finding, where the scores promise about "
                f"{scores.sum():,.0f}."
            )
    return None
