"""The evidence in a committee report, a chapter for each job."""

from collections.abc import Iterator, Sequence
from functools import partial

from reportlab.lib.units import inch
from reportlab.platypus import Flowable, KeepTogether

from overread.charts.before_after import before_after, before_after_height
from overread.domain import acceptance_tables, audit_wording, gate_tables, gate_wording, wording
from overread.domain.acceptance_wording import SHOWN_AS, labels_text
from overread.domain.audit import Verdict
from overread.domain.committee import Dossier
from overread.domain.explanation_wording import CAUTION
from overread.domain.monitoring_report import MonitoringReport
from overread.domain.repair_tables import REMEDY_WORDS, data_used
from overread.domain.sections import Cell, Section
from overread.domain.wording import local_time
from overread.jobs.explain_orders import ReportedRun
from overread.report import audit_evidence, audit_tables, layout, monitoring_figures
from overread.report import monitoring_record as record
from overread.report.acceptance_report import finding_parts
from overread.report.decline_section import decline_section
from overread.report.drift_section import drift_section
from overread.report.explanation_report import KEY, Printer, run_parts
from overread.report.layout import WIDTH, chapter, facts, judged, text
from overread.report.sections import set_section

_FINDINGS_IN_FULL = 5
_LABELS_IN_BASELINE = 20


def acceptance(dossier: Dossier) -> Iterator[Flowable]:
    if not (test := dossier.acceptance):
        return
    yield from chapter("Acceptance")
    yield _banner(SHOWN_AS[test.verdict], test.headline, test.summary)
    yield text("Label source", "heading")
    yield facts(
        [
            ("Labels", labels_text(test)),
            ("Label columns", ", ".join(test.labels.read_from) or "Stored labels"),
            ("Label table", text(test.labels.sha256 or "none", "mono")),
            ("Tested", f"{test}, {local_time(test.created_at)}, as run {test.run}"),
            ("Flagged by", test.decision_rule),
            ("Criteria", test.criteria_origin.text),
        ]
    )
    if test.criteria:
        yield from set_section(acceptance_tables.criteria(test))
    if len(test.findings) == 1:
        yield from set_section(acceptance_tables.daily(test, test.findings[0]))
    for label in test.findings:
        yield from finding_parts(test, label, ": accuracy, case flow and subgroups")
    if dossier.tests[1:]:
        rows = [
            (
                local_time(at.created_at),
                at.version or "",
                "; ".join(map(str, at.require)),
                Cell((at.verdict or "no verdict").capitalize(), SHOWN_AS[at.verdict]),
                at.run,
            )
            for at in reversed(dossier.tests)
        ]
        header = ("When", "Version", "Criteria", "Verdict", "Run")
        yield from set_section(Section("Every acceptance test", header, (2, 1, 4, 1.6, 2), rows))


def monitoring(dossier: Dossier) -> Iterator[Flowable]:
    if not (dossier.monitoring or dossier.decline or dossier.reviews or dossier.drift):
        return
    yield from chapter("Monitoring")
    if found := dossier.monitoring:
        yield text(f"{found.status.headline}. {found.status.detail}")
        for finding in found.findings:
            title = text(f"Flag rate: {finding}", "subheading")
            yield KeepTogether([title, monitoring_figures.rate_chart(found, finding)])
        report = MonitoringReport(dossier.run, dossier.created_at, found, dossier.entry, ())
        yield from monitoring_figures.case_flow(report)
        yield from (text(note.replace("`", ""), "small") for note in found.notes)
        yield from record.alerts(found)
        yield from record.triggers(found)
    yield from decline_section(dossier.decline, dossier.reviews)
    if dossier.drift:
        yield from drift_section(dossier.drift)


def audits(dossier: Dossier) -> Iterator[Flowable]:
    if not dossier.audits:
        return
    audit = dossier.audits[0]
    yield from chapter("Audit under shift")
    yield _banner(audit.verdict, audit.headline, audit.summary)
    data = audit.data
    flow = (
        f"{wording.images_and_volumes(data.images, data.volumes)} used; {data.outside_split:,} "
        f"outside the split; {data.excluded:,} outside the inclusion rules; "
        f"{len(data.unreadable):,} unreadable; {data.files_refused:,} refused at import"
    )
    yield facts(
        [
            ("Model", f"Version {audit.model.version}; {wording.decision_rule(audit.model.card)}"),
            ("Studies", audit_wording.audited_data_text(data)),
            ("Case flow", flow),
            ("Label source", data.label_source),
            ("Place of use", audit.plan.context or "Not described"),
            ("Plan", wording.planner_text(audit.plan)),
            ("In full", f"overread report {audit.run}"),
        ]
    )
    yield text("On unchanged images", "subheading")
    if len(audit.model.card.findings) == 1:
        yield audit_tables.baseline_table(audit, (*audit.main_metrics, "auroc"))
    else:
        yield audit_tables.baseline_by_label(audit, _LABELS_IN_BASELINE)
    for finding in audit.findings[:_FINDINGS_IN_FULL]:
        yield KeepTogether(audit_evidence.finding_text(finding))
    if rest := audit.findings[_FINDINGS_IN_FULL:]:
        yield text(
            f"The audit's own report has {wording.count(len(rest), 'more finding')}.", "small"
        )
    yield from audit_evidence.heat_maps(audit)
    yield from audit_evidence.subgroups_and_shortcuts(audit)
    yield from (text(note, "bullet") for note in audit.notes)
    if dossier.audits[1:]:
        rows = [
            (
                local_time(at.created_at),
                str(at.model.version),
                at.data.name,
                Cell(at.headline, at.verdict),
                at.run,
            )
            for at in sorted(dossier.audits, key=lambda at: at.created_at, reverse=True)
        ]
        header = ("When", "Version", "Data", "Result", "Run")
        yield from set_section(Section("Every audit", header, (1.7, 0.9, 2, 4, 1.7), rows))


def explanations(runs: Sequence[ReportedRun], printer: Printer) -> Iterator[Flowable]:
    if runs:
        yield from chapter("Explanations")
        yield text(f"{CAUTION} {KEY}")
    for part in runs:
        yield text(f"{part.run}, with version {part.run.version}; run {part.run.run}", "small")
        yield from run_parts(part, printer)


def repairs(dossier: Dossier) -> Iterator[Flowable]:
    if not (candidate := dossier.repair):
        return
    repair, gate = candidate.repair, candidate.repair.gate
    yield from chapter("Repair")
    yield _banner(
        gate_wording.tone_of(gate), f"{candidate.candidate}: {gate.headline}", gate.summary
    )
    yield facts(
        [
            ("Standing", f"{candidate.standing_title}. {candidate.standing_text}"),
            ("Remedy", f"{REMEDY_WORDS[repair.remedy]}. {repair.chosen.change}"),
            *([("Only for", repair.only_for)] if repair.only_for else []),
            ("Criteria", gate_wording.criteria_text(gate.criteria)),
            ("In full", f"overread report {repair.run}"),
        ]
    )
    title = text("Before and after, on patients that were not learnt from", "subheading")
    height = before_after_height(gate.changes) * inch
    yield KeepTogether([title, layout.chart(partial(before_after, gate.changes), WIDTH, height)])
    for section in (gate_tables.what_got_worse(gate), data_used(repair.parts)):
        yield from set_section(section)
    yield from (text(note, "bullet") for note in dict.fromkeys((*gate.notes, *repair.notes)))
    yield layout.banner("worse", [text(repair.warning)])
    if dossier.repairs[1:]:
        rows = [
            (local_time(at.created_at), at.candidate, at.headline, at.standing_title, at.run)
            for at in dossier.repairs
        ]
        header = ("When", "Candidate", "The gate", "Standing", "Run")
        yield from set_section(Section("Every repair", header, (1.7, 2, 3.4, 1.5, 1.7), rows))


def _banner(verdict: Verdict, headline: str, summary: str) -> Flowable:
    paragraphs = map(text, summary.splitlines())
    return layout.banner(verdict, [judged(verdict, headline, "verdict"), *paragraphs])
