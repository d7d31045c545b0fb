"""Page one's lines for what was measured against labels."""

from collections.abc import Iterator

from overread.committee.lapses import acceptance_lapse, changed_since
from overread.domain import decline_wording
from overread.domain.acceptance import Acceptance
from overread.domain.acceptance_wording import SHOWN_AS, heading, with_n
from overread.domain.committee import Dossier, Evidence
from overread.domain.criteria import Criterion
from overread.domain.rate_wording import days_text
from overread.domain.review import Review
from overread.domain.wording import count
from overread_models.card import name_key

_QUIET_REVIEWS_SHOWN = 2


def acceptance(dossier: Dossier) -> Iterator[Evidence]:
    if not (test := dossier.acceptance):
        yield Evidence(source="acceptance", text="Not done.")
        return
    studies = f" Studies of {days_text(*test.period)}." if test.period else ""
    findings = dossier.entry.holdings.findings
    unjudged = len(set(findings) - {check.label for check in test.criteria})
    partly = f"{unjudged} of its {count(len(findings), 'finding')} had no criterion tested"
    failed = [at for at in dossier.tests if (at.version, at.verdict) == (test.version, "fail")]
    concerns = [partly] * bool(unjudged and test.criteria)
    concerns += ["it failed an earlier test of this version"] * bool(
        failed and test.verdict != "fail"
    )
    yield Evidence(
        source="acceptance",
        verdict=SHOWN_AS[test.verdict],
        text=f"{test.headline}.{studies}",
        run=test.run,
        at=test.created_at,
        last_study=test.period[1] if test.period else None,
        outdated=acceptance_lapse(dossier, test),
        concerns=tuple(concerns),
    )
    yield from _subgroups(test)


def _subgroups(test: Acceptance) -> Iterator[Evidence]:
    """They do not decide the test's verdict, but a committee must not miss them."""
    failing = sorted((at for at in test.subgroups if at.fails), key=lambda at: at.value or 0)
    if failing and test.verdict != "fail":
        worst, groups = failing[0], {(at.factor, at.group) for at in failing}
        figure = f"{worst.metric} for {heading(worst.label)} is {with_n(worst, worst.metric)}"
        more = f" {count(len(groups) - 1, 'other subgroup')} too." * (len(groups) > 1)
        yield Evidence(
            source="subgroups",
            verdict="worse",
            text=f"{heading(worst.factor)} {worst.group} misses a criterion: {figure}.{more}",
            run=test.run,
            at=test.created_at,
            concerns=("a subgroup misses a criterion",),
        )


def decline(dossier: Dossier) -> Evidence:
    if not (test := dossier.decline):
        return Evidence(source="decline", text="Not done.")
    return Evidence(
        source="decline",
        verdict=decline_wording.VERDICT_TONES[test.verdict],
        text=" ".join(filter(None, (f"{test.headline}.", test.caution, test.summary))),
        run=test.run,
        at=test.at,
        last_study=test.current.last,
        outdated=changed_since(dossier, test.run, test.at),
        concerns=("its performance has declined",) * (test.verdict == "declined"),
    )


def reviews(dossier: Dossier) -> list[Evidence]:
    lines = [_review(dossier, review) for review in dossier.reviews]
    quiet = [line for line in lines if not line.concerns]
    return [line for line in lines if line.concerns] + quiet[:_QUIET_REVIEWS_SHOWN]


def _review(dossier: Dossier, review: Review) -> Evidence:
    figures = {name: getattr(review.estimates, name) for name in ("sensitivity", "specificity")}
    missed = [
        at
        for at in _criteria_for(dossier, review.finding)
        if (found := figures.get(at.metric)) and at.by_interval(found.low, found.high) == "fail"
    ]
    said = "; ".join(f"{name} {with_n(at, name, brief=True)}" for name, at in figures.items())
    misses = f" It misses “{missed[0].requirement}”." if missed else ""
    return Evidence(
        source="review",
        verdict="breaks" if missed else None,
        text=f"{decline_wording.finding_title(review.finding)}: {said}.{misses}",
        at=review.drawn_at,
        last_study=review.last,
        concerns=("a blind review misses a criterion",) * bool(missed),
    )


def _criteria_for(dossier: Dossier, finding: str) -> list[Criterion]:
    """Those in force, or else those that it was tested on."""
    tested = [at.criterion for at in dossier.acceptance.criteria] if dossier.acceptance else []
    criteria = dossier.criteria[-1].require if dossier.criteria else tested
    return [at for at in criteria if name_key(at.finding or finding) == name_key(finding)]
