"""False alerts and detection by the monitor's triggers, beside a plain weekly test.

python tests/benchmarks/triggers.py [--runs 200] [--first-seed 20000] [SCENARIO ...]

Each run is a simulated tool: 500 studies a week, 10% flagged, a season of +-25%, 10% wobble from
week to week, four scanners and two patient classes. A change comes after two years of history, at
a random time of year. The triggers were tuned on seeds below 20,000.
"""

import argparse
from collections import Counter
from dataclasses import replace
from datetime import date, timedelta
from functools import partial

import numpy as np
from scipy.signal import lfilter
from scipy.stats import norm

from overread.demo.deployment import SCANNERS, Deployment, simulate
from overread.domain.columns import Coded
from overread.domain.monitoring import Triggers
from overread.domain.results import Results
from overread.monitor.periods import Timeline, periods
from overread.monitor.watch import watch

HISTORY = 104


def hospital(seed, weeks, **settings):
    first = date(2021, 1, 4) + timedelta(weeks=int(np.random.default_rng([seed, 1]).integers(52)))
    return simulate(Deployment(first, weeks, **settings), seed), first


def alerts_of(results, first):
    """Each with the week of the run in which it was raised."""
    alerts = watch(results, [Triggers()], [], int(results.day.max())).alerts
    return [((alert.date - first).days // 7, alert) for alert in alerts]


def plain_test(results, first):
    """The weeks that differ from last year's at p < 0.05, by the two-proportion z test."""
    week = (results.day - first.toordinal()) // 7
    studies, flags = np.bincount(week), np.bincount(week, results.flag)
    pooled = (flags[52:] + flags[:-52]) / np.maximum(studies[52:] + studies[:-52], 1)
    with np.errstate(all="ignore"):
        error = np.sqrt(pooled * (1 - pooled) * (1 / studies[52:] + 1 / studies[:-52]))
        z = (flags[52:] / studies[52:] - flags[:-52] / studies[:-52]) / error
    return 52 + np.flatnonzero(np.abs(z) > norm.ppf(0.975))


def steady(seed, findings=1, **settings):
    settings = {name: at(seed) if callable(at) else at for name, at in settings.items()}
    results, first = hospital(seed, HISTORY + 52, **settings)
    plain = plain_test(results, first)
    others = [
        simulate(Deployment(first, HISTORY + 52, f"Finding {at}", **settings), seed * 100 + at)
        for at in range(1, findings)
    ]
    alerts = alerts_of(Results.joined([results, *others]), first)
    years = {f"false alerts in year {at + 1}": 0 for at in range(3)}
    years |= Counter(f"false alerts in year {week // 52 + 1}" for week, _ in alerts)
    return years | {"plain test, year 3": (plain >= HISTORY).sum()}


def step(seed, factor, history=HISTORY, **settings):
    def change(week, scanner):
        return np.where(week >= history, factor, 1)

    results, first = hospital(seed, history + 40, change=change, **settings)
    after = [(week, at) for week, at in alerts_of(results, first) if week >= history]
    right = [
        (week, at)
        for week, at in after
        if at.kind == "rate" and (at.rate > at.expected_rate) == (factor > 1)
    ]
    caught = [at for week, at in right if week < history + 8]
    return {
        "caught in 8 weeks": bool(caught),
        "blamed on a stratum": any(at.stratum for at in caught),
        "alerts in 40 weeks": len(after),
        "plain test in 8 weeks": any(
            history <= at < history + 8 for at in plain_test(results, first)
        ),
    }


def one_scanner(seed):
    faulty = seed % len(SCANNERS)

    def change(week, scanner):
        return np.where((week >= HISTORY) & (scanner == faulty), 2, 1)

    results, first = hospital(seed, HISTORY + 40, change=change)
    after = [(week, at) for week, at in alerts_of(results, first) if week >= HISTORY]
    named = {at.stratum for week, at in after if week < HISTORY + 12}
    return {
        "named in 12 weeks": f"scanner={SCANNERS[faulty]}" in named,
        "another named": bool(named - {None, f"scanner={SCANNERS[faulty]}"}),
        "alerts in 40 weeks": len(after),
    }


def case_mix(seed):
    results, first = hospital(
        seed, HISTORY + 26, inpatient_share=lambda week: np.where(week >= HISTORY, 0.55, 0.3)
    )
    after = [(week, at) for week, at in alerts_of(results, first) if week >= HISTORY]
    early = {at.kind for week, at in after if week < HISTORY + 12}
    kinds = {at.kind for _, at in after}
    return {
        "case_mix, not rate, in 12 weeks": "case_mix" in early and "rate" not in early,
        "in 26 weeks": "case_mix" in kinds and "rate" not in kinds,
        "called in 6 weeks": any(at.kind == "case_mix" for week, at in after if week < HISTORY + 6),
        "plain test calls it a change": (plain_test(results, first) >= HISTORY).any(),
    }


def outage(seed):
    results, first = hospital(seed, HISTORY + 12)
    start = first.toordinal() + 7 * HISTORY + seed % 7
    results = results[(results.day < start) | (results.day >= start + 14)]
    span = (int(results.day.min()), int(results.day.max()))
    timeline = Timeline(*span, "week", span, np.zeros(span[1] - span[0] + 1, bool))
    weeks = periods(results, "Pneumothorax", timeline, None)[0]
    empty = [at for at in weeks if not at.studies]
    kinds = [at.kind for week, at in alerts_of(results, first) if HISTORY <= week < HISTORY + 4]
    return {
        "one volume alert": kinds.count("volume") == 1,
        "null rate": bool(empty) and all(at.rate is None for at in empty),
        "a rate alert too": "rate" in kinds,
    }


def scores(seed):
    results, first = hospital(seed, HISTORY + 12, score_shift=lambda week: 0.3 * (week >= HISTORY))
    kinds = [at.kind for week, at in alerts_of(results, first) if HISTORY <= week < HISTORY + 8]
    return {"score alert in 8 weeks": "score" in kinds}


def upgrade(seed):
    results, first = hospital(
        seed, HISTORY + 12, change=lambda week, scanner: np.where(week >= HISTORY, 1.5, 1)
    )
    is_new = results.day >= first.toordinal() + 7 * HISTORY
    results = replace(results, version=Coded(is_new.astype(int), ("1.0", "2.0")))
    named = [at.stratum for week, at in alerts_of(results, first) if week >= HISTORY]
    return {"version named in 12 weeks": "version=2.0" in named}


def slow_drift(seed):
    def change(week, scanner):
        return 1 + 0.5 * np.clip((week - HISTORY) / 52, 0, 1)

    results, first = hospital(seed, HISTORY + 52, change=change)
    after = [week for week, at in alerts_of(results, first) if week >= HISTORY]
    return {"caught in the year": bool(after), "alerts": len(after)}


def _in_runs(seed):
    """Wobble of 10% whose neighbouring weeks have a correlation of 0.6."""
    noise = lfilter([0.08], [1, -0.6], np.random.default_rng([seed, 2]).normal(size=200))
    return lambda week, scanner: 1 + noise[week.astype(int)]


def _by_scanner(seed):
    noise = np.random.default_rng([seed, 2]).normal(1, 0.1, (200, len(SCANNERS)))
    return lambda week, scanner: noise[week.astype(int), scanner]


def _sharp_winter(seed):
    """A peak of +60%, some ten weeks wide, that comes up to three weeks early or late."""
    chance = np.random.default_rng([seed, 2])
    peaks = chance.integers(52) + 52 * np.arange(-1, 4) + chance.integers(-3, 4, 5)
    return lambda week, scanner: 1 + 0.6 * np.exp(-(((week[:, None] - peaks) / 4) ** 2) / 2).sum(1)


SCENARIOS = {
    "steady": steady,
    "up": partial(step, factor=1.3),
    "down": partial(step, factor=0.7),
    "scanner": one_scanner,
    "mix": case_mix,
    "outage": outage,
    "scores": scores,
    "upgrade": upgrade,
    "slow": slow_drift,
    "up-after-one-year": partial(step, factor=1.3, history=56),
    "up-in-year-one": partial(step, factor=1.3, history=26),
    "double-in-year-one": partial(step, factor=2, history=26),
    "steady-small": partial(steady, studies_a_week=50),
    "steady-rare": partial(steady, flag_rate=0.005),
    "steady-common": partial(steady, flag_rate=0.3),
    "steady-large": partial(steady, studies_a_week=4000),
    "steady-wobbly": partial(steady, wobble=0.25),
    "steady-runs": partial(steady, wobble=0, change=_in_runs),
    "steady-scanner-wobble": partial(steady, change=_by_scanner),
    "steady-sharp-winter": partial(steady, season=0, change=_sharp_winter),
    "steady-five-findings": partial(steady, findings=5),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", default=list(SCENARIOS))
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=20_000)
    arguments = parser.parse_args()
    for name in arguments.scenarios:
        runs = [SCENARIOS[name](arguments.first_seed + at) for at in range(arguments.runs)]
        means = (f"{key} {np.mean([run[key] for run in runs]):.2f}" for key in runs[0])
        print(f"{name}: {'; '.join(means)}", flush=True)


if __name__ == "__main__":
    main()
