"""An audit's PDF: what a committee needs on page one, and the evidence after it."""

from collections.abc import Iterator, Sequence

from reportlab.platypus import Flowable, PageBreak

from overread.domain import audit_wording, wording
from overread.domain.audit_run import Audit
from overread.domain.signature import Signer
from overread.report import audit_evidence, audit_gallery, audit_record, audit_tables
from overread.report.audit_gallery import Illustration
from overread.report.document import build_pdf
from overread.report.layout import banner, facts, first_page, judged, shortened, text

_TOP_FINDINGS = 3
_NOTES_ON_PAGE_ONE = 4
_LABELS_ON_PAGE_ONE = 6


def audit_pdf(audit: Audit, illustrations: Sequence[Illustration] | None, signer: Signer) -> bytes:
    """`illustrations` is None when the user asked for no images."""
    story = [
        first_page(_page_one(audit, signer)),
        PageBreak(),
        *audit_record.plan(audit),
        *audit_evidence.heat_maps(audit),
        *audit_evidence.breaking_points(audit),
        *audit_evidence.curves(audit),
        *audit_evidence.findings(audit, after=_TOP_FINDINGS),
        *audit_gallery.examples(audit, illustrations),
        *audit_evidence.subgroups_and_shortcuts(audit),
        *audit_record.recommendations(audit),
        *audit_tables.figures(audit),
        *audit_record.limits(audit),
        *audit_record.repetition(audit, signer),
    ]
    return build_pdf(story, f"Audit of {wording.model_title(audit.model)}", f"Audit {audit.run}")


def _page_one(audit: Audit, signer: Signer) -> Iterator[Flowable]:
    yield text("OVERREAD  ·  AUDIT UNDER DISTRIBUTION SHIFT", "kicker")
    yield text(wording.model_title(audit.model), "title")
    yield banner(
        audit.verdict, [judged(audit.verdict, audit.headline, "verdict"), text(audit.summary)]
    )
    yield _subject(audit, signer)
    yield text("Top findings", "heading")
    if not audit.findings:
        yield text(audit_wording.no_findings_text(audit))
    for finding in audit.findings[:_TOP_FINDINGS]:
        yield from audit_evidence.finding_text(finding)
    yield text("On unchanged images", "heading")
    if len(audit.model.card.findings) == 1:
        yield audit_tables.baseline_table(audit, (*audit.main_metrics, "auroc"))
    else:
        yield audit_tables.baseline_by_label(audit, _LABELS_ON_PAGE_ONE)
    if audit.notes:
        yield text("Read with care", "heading")
        yield from (text(note, "bullet") for note in audit.notes[:_NOTES_ON_PAGE_ONE])
        if audit.notes[_NOTES_ON_PAGE_ONE:]:
            yield text("More are listed under Limits.", "small")


def _subject(audit: Audit, signer: Signer) -> Flowable:
    card, version = audit.model.card, f"Version {audit.model.version}"
    return facts(
        [
            ("Place of use", shortened(audit.plan.context) or "Not described"),
            ("Intended use", shortened(card.intended_use) or "Not stated on the card"),
            ("Model", shortened(f"{version}, {card.architecture}; {wording.decision_rule(card)}")),
            ("Studies", audit_wording.audited_data_text(audit.data)),
            ("Plan", wording.planner_text(audit.plan)),
            ("Scoring", audit_wording.scoring_text(audit)),
            ("Date", audit.created_at.replace("T", " ").replace("+00:00", " UTC")),
            ("Signed by", signer.name),
        ]
    )
