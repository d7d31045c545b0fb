"""An acceptance test's PDF: the verdict on page one, and each finding's evidence after it."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from functools import partial

from reportlab.platypus import Flowable, PageBreak

from overread.charts import accuracy
from overread.domain import acceptance_tables as tables
from overread.domain.acceptance import FEWEST_PATIENTS, RESAMPLES, Acceptance
from overread.domain.acceptance_wording import SHOWN_AS, heading, labels_text
from overread.domain.sections import Section
from overread.domain.signature import Signer
from overread.report import layout
from overread.report.closing import signed_record
from overread.report.document import build_pdf
from overread.report.layout import WIDTH, facts, judged, text
from overread.report.sections import section_parts, set_section

_CRITERIA_ON_PAGE_ONE = 6
_FINDINGS_ON_PAGE_ONE = 4
_NOTES_ON_PAGE_ONE = 4
_LONGEST_QUOTE = 300
_CHART_HEIGHT = 185
_LIMITS = (
    "The labels are taken as true, and the labelled studies as typical of those that the tool "
    "will meet. A pass holds for this version, at this threshold, on such studies.",
    "Intervals are 95%, and allow for patients with several studies. Those of plain shares, such "
    "as sensitivity, are exact (Clopper-Pearson) on an effective number of cases. The others come "
    f"from {RESAMPLES:,} draws of a Bayesian bootstrap of patients.",
    f"No criterion passes on fewer than {FEWEST_PATIENTS} patients. A pass needs every criterion, "
    "so their number does not make it likelier; it does make a chance failure likelier.",
    "Adding cases and testing again until a tool passes makes a false pass likelier. Collect the "
    "number needed, and then test once.",
    "A prevalence and a daily volume that were given are taken as exact.",
)


def acceptance_pdf(test: Acceptance, signer: Signer) -> bytes:
    story = [layout.first_page(_page_one(test, signer)), PageBreak()]
    if test.criteria[_CRITERIA_ON_PAGE_ONE:]:
        story += set_section(tables.criteria(test), "heading")
    if test.findings[_FINDINGS_ON_PAGE_ONE:]:
        story += set_section(tables.overview(test), "heading")
    for label in test.findings:
        story += finding_parts(test, label)
    story.append(text("Limits", "heading"))
    story += [text(limit, "bullet") for limit in (*test.notes, *_LIMITS)]
    story.append(_record(test, signer))
    return build_pdf(story, f"Acceptance of {test}", f"Acceptance {test.run}")


def _page_one(test: Acceptance, signer: Signer) -> Iterator[Flowable]:
    shown_as = SHOWN_AS[test.verdict]
    yield text("OVERREAD  ·  ACCEPTANCE TEST", "kicker")
    yield text(str(test), "title")
    yield layout.banner(shown_as, [judged(shown_as, test.headline, "verdict"), text(test.summary)])
    about = [
        ("Vendor", _shortened(test.vendor)),
        ("Intended use", _shortened(test.intended_use) or "Not stated in the inventory"),
        ("Flagged by", _shortened(test.decision_rule)),
        ("Labels", labels_text(test)),
        ("Criteria", test.criteria_origin.text),
        ("Note on criteria", _shortened(test.criteria_origin.note)),
        ("Date", f"{datetime.fromisoformat(test.created_at).astimezone():%Y-%m-%d %H:%M %Z}"),
        ("Signed by", signer.name),
    ]
    yield facts([(name, value) for name, value in about if value])
    if test.criteria:
        yield from section_parts(_first(tables.criteria(test), _CRITERIA_ON_PAGE_ONE), "heading")
    yield from section_parts(_first(tables.overview(test), _FINDINGS_ON_PAGE_ONE), "heading")
    if len(test.findings) == 1:
        yield from section_parts(tables.daily(test, test.findings[0]), "heading")
    if test.notes:
        yield text("Read with care", "heading")
        yield from (text(note, "bullet") for note in test.notes[:_NOTES_ON_PAGE_ONE])
        if test.notes[_NOTES_ON_PAGE_ONE:]:
            yield text("More are listed under Limits.", "small")


def finding_parts(test: Acceptance, label: str, after_title: str = "") -> Iterator[Flowable]:
    charts = [
        layout.chart(partial(draw, test, label), WIDTH / 2 - 6, _CHART_HEIGHT)
        for draw in (accuracy.roc, accuracy.calibration)
    ]
    yield text(heading(label) + after_title, "heading")
    yield layout.side_by_side(charts, 2)
    if len(test.findings) > 1:
        yield from set_section(tables.daily(test, label))
    for make in (tables.flow, tables.comparison, tables.figures, tables.subgroups):
        if section := make(test, label):
            yield from set_section(section)


def _first(section: Section, rows: int) -> Section:
    if not (rest := len(section.rows[rows:])):
        return section
    caption = f"{rest:,} more are on the next page. {section.caption}"
    return replace(section, rows=section.rows[:rows], caption=caption)


def _record(test: Acceptance, signer: Signer) -> Flowable:
    labels = test.labels
    rows: list[tuple[str, str | Flowable]] = [
        ("Flagged by", test.decision_rule),
        ("Label columns", ", ".join(labels.read_from) or "Stored labels"),
        ("Label table", text(labels.sha256 or "none", "mono")),
        ("Labels", text(labels.fingerprint, "mono")),
        ("Overread", test.overread_version),
    ]
    return signed_record(rows, signer)


def _shortened(words: str) -> str:
    return layout.shortened(words, _LONGEST_QUOTE)
