"""The order of an audit's findings: by how surely they happen, then by their harm."""

from collections import Counter
from collections.abc import Iterable

from overread.audit.verdicts import weight_of
from overread.domain.audit import Finding
from overread.domain.plan import AuditPlan

_BASELINE, _BREAKS_IN_PRACTICE, _CAUTION, _WORSE_IN_PRACTICE, _BREAKS, _WORSE = range(6)


def ranked(findings: Iterable[Finding], plan: AuditPlan) -> list[Finding]:
    by_harm = sorted(findings, key=lambda at: (_tier(at), -at.harm * weight_of(at.error, plan)))
    kinds: Counter[tuple[int, str, bool]] = Counter()
    causes: Counter[tuple[int, str, str, str]] = Counter()
    places = []
    for finding in by_harm:
        tier = _tier(finding)
        kind = (tier, finding.kind, finding.simulated)
        cause = (tier, finding.kind, finding.shift, finding.subject)
        # The gravest failure on real images comes before any simulated one. After that, one
        # kind of test, or one cause with many labels or errors, must not crowd the others out.
        # A pasted marker is the most potent of many, so the gravest shift comes before it.
        turn = 3 if kinds[kind] else finding.simulated * (1 + (finding.kind != "shift"))
        places.append((tier, turn, causes[cause] > 0))
        kinds[kind] += 1
        causes[cause] += 1
    order = sorted(range(len(by_harm)), key=places.__getitem__)
    return [by_harm[at].model_copy(update={"rank": rank}) for rank, at in enumerate(order, 1)]


def _tier(finding: Finding) -> int:
    if finding.kind == "baseline":
        return _BASELINE
    if finding.verdict == "caution":
        return _CAUTION
    if finding.plausible:
        return _BREAKS_IN_PRACTICE if finding.verdict == "breaks" else _WORSE_IN_PRACTICE
    return _BREAKS if finding.verdict == "breaks" else _WORSE
