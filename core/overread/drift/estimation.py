"""Expected errors, from the chance that each study has the finding."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

import numpy as np

from overread.domain.audit import Estimate
from overread.domain.expectation import RATES, Expected
from overread.domain.record import Floats, Integers
from overread.domain.results import EPOCH, UNDATED, Results
from overread.domain.scores import UNKNOWN
from overread.drift.calibration import DRAWS, Calibration

# Cohen's h between a flag rate and the one under which the scores were calibrated.
_WORTH_A_CAUTION, _TOO_FAR = 0.1, 0.5
_BEYOND_CHANCE = 3


@dataclass(frozen=True, eq=False)
class Trusted:
    """One version's calibration, and the studies among which it was earned."""

    calibration: Calibration
    flag_rate: float
    studies: int


def by_month(results: Results) -> Iterator[Results]:
    dated = results[results.day != UNDATED]
    months = (dated.day - EPOCH).astype("datetime64[D]").astype("datetime64[M]")
    return (dated[months == month] for month in np.unique(months))


def expect(results: Results, trusted: dict[str, Trusted], truth: Integers) -> Expected:
    """`results` are decided, have scores, and are of the trusted versions."""
    chance = np.random.default_rng(0)
    cases = np.zeros((2, DRAWS + 1))
    caution, too_far = None, False
    for version in results.version.used():
        own, calibration = results[results.version.equals(version)], trusted[version].calibration
        for flag in np.unique(own.flag).tolist():
            cases[flag] += _cases(own[own.flag == flag], flag, calibration, chance)
        if (gap := _gap(own, trusted[version])) >= _WORTH_A_CAUTION and not too_far:
            too_far = gap >= _TOO_FAR and bool(calibration.curves)
            usual = "when it was labelled" if calibration.curves else "over all its results"
            caution = (
                f"{own.flag.mean():.1%} were flagged, against {trusted[version].flag_rate:.1%} "
                f"{usual}, so the calibration may no longer hold"
            )
    if refuted := _refuted(results, trusted, truth):
        caution, too_far = refuted, True
    flagged, patients = int(results.flag.sum()), len(np.unique(results.patients()))

    def summed_up(draws: Floats, why_not: str) -> Estimate:
        if too_far or not np.isfinite(draws[0]) or np.isnan(draws).mean() > 0.5:
            why = caution if too_far else why_not
            return Estimate(n=len(results), patients=patients, not_estimable=why)
        low, high = np.nanquantile(draws[1:], [0.025, 0.975])
        low, high = min(low, draws[0]), max(high, draws[0])
        return Estimate(value=draws[0], low=low, high=high, n=len(results), patients=patients)

    missed, caught = cases
    with np.errstate(invalid="ignore", divide="ignore"):
        rates = (
            (caught / (caught + missed), "hardly a case is expected"),
            (
                (len(results) - flagged - missed) / (len(results) - caught - missed),
                "hardly a study without the finding is expected",
            ),
            (caught / flagged, "nothing was flagged"),
        )
    days = results.day[results.day != UNDATED]
    return Expected(
        start=date.fromordinal(days.min()) if len(days) else None,
        end=date.fromordinal(days.max()) if len(days) else None,
        studies=len(results),
        flagged=flagged,
        labelled=int((truth != UNKNOWN).sum()),
        **{name: summed_up(*rate) for name, rate in zip(RATES, rates, strict=True)},
        missed=summed_up(missed, ""),
        caution=f"{caution}." if caution and not too_far else None,
    )


def _cases(
    results: Results, flag: int, calibration: Calibration, chance: np.random.Generator
) -> Floats:
    """How many have the finding: first the expected number, then draws of the real one."""
    sizes, chances = calibration.banded(results.score, flag)
    expected = chances @ sizes
    luck = chance.binomial(sizes, chances).sum(axis=1) - expected
    luck[0] = 0
    each_patient = np.unique(results.patients(), return_counts=True)[1]
    company = (each_patient**2).sum() / len(results) - 1
    widened = expected + luck * np.sqrt(1 + calibration.kinship * company)
    return np.asarray(np.clip(widened, 0, len(results)))


def _refuted(results: Results, trusted: dict[str, Trusted], truth: Integers) -> str | None:
    """Where some of these very studies have labels, the estimate must agree with them."""
    chance = np.random.default_rng(1)
    for flag, name in enumerate(("unflagged", "flagged")):
        rows = (truth != UNKNOWN) & (results.flag == flag)
        if not rows.any():
            continue
        known, found = results[rows], int(truth[rows].sum())
        cases = np.zeros(DRAWS + 1)
        for at in known.version.used():
            cases += _cases(known[known.version.equals(at)], flag, trusted[at].calibration, chance)
        # The extra case keeps one surprise among near-certain scores from deciding it.
        if abs(found - cases[0]) > _BEYOND_CHANCE * cases[1:].std() + 1:
            return (
                f"labels disagree with the scores: {found:,} of {len(known):,} {name} studies had "
                f"the finding, where about {cases[0]:,.0f} were expected"
            )
    return None


def _gap(results: Results, trusted: Trusted) -> float:
    """Zero if it is within chance."""
    now, then = 2 * np.arcsin(np.sqrt([results.flag.mean(), trusted.flag_rate]))
    error = np.sqrt(1 / len(np.unique(results.patients())) + 1 / trusted.studies)
    return float(abs(now - then)) if abs(now - then) > _BEYOND_CHANCE * error else 0.0
