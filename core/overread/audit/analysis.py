"""The whole analysis of an audit: a pure function of its scores, labels and plan."""

from collections.abc import Iterable

from overread.audit import recommendations
from overread.audit.baseline_findings import baseline_findings
from overread.audit.breaking_points import breaking_points
from overread.audit.evidence import Evidence
from overread.audit.findings import shift_findings
from overread.audit.ranking import ranked
from overread.audit.summary import headline, summary
from overread.audit.verdicts import WORST_FIRST, graver_of_each_pair, harm, is_suspect, judge
from overread.domain.audit import Analysis, Finding, Result, Verdict
from overread.domain.plan import AuditPlan


def conclude(
    evidence: Evidence, plan: AuditPlan, rows: Iterable[Result], others: tuple[Finding, ...]
) -> Analysis:
    results = {(row.condition, row.label, row.metric): row for row in rows}
    judged = judge(evidence, plan, results)
    own = (
        *baseline_findings(evidence, plan, results),
        *shift_findings(evidence, plan, judged, results),
    )
    findings = ranked((*own, *others), plan)
    cells = graver_of_each_pair(judged, plan)
    suspects = [cell for cell in cells if is_suspect(cell, plan)]
    suspect = max(suspects, key=lambda cell: (cell.plausible, harm(cell, plan)), default=None)
    verdicts = {each.verdict for each in cells} | {
        each.verdict for each in findings if each.verdict != "caution"
    }
    verdict: Verdict = min(verdicts, key=WORST_FIRST.index, default="inconclusive")
    return Analysis(
        verdict=verdict,
        headline=headline(verdict, cells, findings, labelled=evidence.truth is not None),
        summary=summary(evidence, cells, findings, results, suspect),
        findings=tuple(findings),
        breaking_points=tuple(breaking_points(cells)),
        advice=tuple(recommendations.advise(findings)),
        cells=tuple(cells),
        results=tuple(results.values()),
    )
