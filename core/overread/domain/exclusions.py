"""The cases that a data set's inclusion rules leave out."""

from collections.abc import Sequence

from overread.domain.cases import Case, Excluded, ImageFacts
from overread.domain.inclusion import Inclusion


def excluded_by(rules: Inclusion, cases: Sequence[Case]) -> list[Excluded]:
    # Judged before the other rules, so that a screenshot never stands in for an excluded film.
    with_originals = {
        case.study
        for case in cases
        if not case.image.secondary_capture or case.image.study_incomplete
    }
    excluded = []
    for case in cases:
        reason = _broken_rule(rules, case.image)
        if case.image.secondary_capture and (
            rules.secondary_captures == "exclude"
            or (rules.secondary_captures == "if_alone" and case.study in with_originals)
        ):
            reason = "it is a secondary capture"
        if reason:
            excluded.append(Excluded(file=case.file, reason=reason))
    return excluded


def _broken_rule(rules: Inclusion, image: ImageFacts) -> str | None:
    age = image.age_years
    checks = (
        ("modality", rules.modalities, image.modality, image.modality.upper() in rules.modalities),
        ("view", rules.views, image.view, image.view.upper() in rules.views),
        ("age", rules.limits_age, age is not None, rules.admits_age(age or 0)),
    )
    for name, limited, stated, admitted in checks:
        if limited and stated and not admitted:
            return f"its {name} is not included"
        if limited and not stated and rules.unstated == "exclude":
            return f"it states no {name}"
    return None
