"""The PDF of a repair: what changed and who answers for it on page one, then the evidence."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial

from reportlab.lib.units import inch
from reportlab.platypus import Flowable, PageBreak

from overread.charts.before_after import before_after, before_after_height
from overread.domain import gate_tables, gate_wording, repair_tables
from overread.domain.audit import Verdict
from overread.domain.candidates import Candidate, Standing, decisions_section
from overread.domain.change_wording import approver_text, rule_changes
from overread.domain.exports import ChangeRecord
from overread.domain.gate import Gate
from overread.domain.repair import Repair
from overread.domain.signature import Signer
from overread.domain.wording import capitalised
from overread.report import layout
from overread.report.closing import signed_record
from overread.report.document import build_pdf
from overread.report.layout import WIDTH, facts, judged, shortened, text
from overread.report.learning import curve_part, part_rows, repetition
from overread.report.sections import set_section

_SETBACKS_ON_PAGE_ONE = 3
_TONES: dict[Standing, Verdict] = {
    "approved": "holds",
    "rejected": "breaks",
    "rolled_back": "breaks",
}
_LIMITS = (
    "The labels are taken as true, and the test cases as typical of the patients to come.",
    "Overread keeps apart the patients that it fits, selects and tests on. It cannot know whom a "
    "model learnt from before it was added.",
    "This record holds no decision that was made after it was signed.",
)


def change_record_pdf(record: ChangeRecord, signer: Signer) -> bytes:
    candidate = record.candidate
    first = layout.first_page(_page_one(record, signer))
    story = [first, PageBreak(), *_evidence(candidate), *_method(candidate.repair)]
    story += [*_files(record), *repetition(record.command), _record(candidate, signer)]
    title = f"Change record of {candidate.candidate}"
    return build_pdf(story, title, f"{candidate.standing_title}  ·  Repair {candidate.run}")


def _page_one(record: ChangeRecord, signer: Signer) -> Iterator[Flowable]:
    candidate = record.candidate
    repair, gate = candidate.repair, candidate.repair.gate
    yield text("OVERREAD  ·  CHANGE RECORD", "kicker")
    yield text(f"Repair of {repair.tool}", "title")
    tone = gate_wording.tone_of(gate)
    outcomes = " ".join(
        f"{gate_wording.CHECK_WORDS[at.kind]}: {gate_wording.OUTCOME_WORDS[at.outcome].lower()}."
        for at in gate.checks
    )
    # A proposal's summary says what the figures below do not, such as the change in workload.
    found = outcomes if candidate.has_weights else gate.summary
    paragraphs = map(text, found.splitlines())
    yield layout.banner(tone, [judged(tone, gate.headline, "verdict"), *paragraphs])
    yield _standing(record)
    yield text("What changed", "subheading")
    made, written = (
        f"{datetime.fromisoformat(at).astimezone():%Y-%m-%d %H:%M %Z}"
        for at in (repair.created_at, record.written_at)
    )
    dates = ("Repaired", made), ("Signed", f"{written}, by {signer.name}")
    yield facts(
        [*_changes(repair), ("Criteria", gate_wording.criteria_text(gate.criteria)), *dates]
    )
    yield text("Before and after, on patients that were not learnt from", "subheading")
    yield layout.chart(
        partial(before_after, gate.changes), WIDTH, before_after_height(gate.changes) * inch
    )
    yield text("What got worse", "subheading")
    yield from _setbacks(gate)
    yield text("Regulatory warning", "subheading")
    yield layout.banner("worse", [text(repair.warning)])


def _standing(record: ChangeRecord) -> Flowable:
    candidate = record.candidate
    lines = [candidate.standing_text, approver_text(candidate)]
    lines += [shortened(at.reasons) for at in candidate.decisions[:1]]
    if record.mark:
        lines.append("The files that were exported with this record are not for use on patients.")
    content: list[Flowable] = [text(f"Standing: {candidate.standing_title.lower()}", "verdict")]
    content += [text(" ".join(lines[:2])), *(text(line) for line in lines[2:] if line)]
    return layout.banner(_TONES.get(candidate.standing, "inconclusive"), content)


def _changes(repair: Repair) -> Iterator[tuple[str, str | Flowable]]:
    yield "Candidate", repair.candidate
    yield (
        "Remedy",
        f"{repair_tables.REMEDY_WORDS[repair.remedy]}. {shortened(repair.chosen.change)}",
    )
    before, after = repair.original, repair.candidate_model
    if not (before and after):
        if repair.only_for:
            yield "Only for", repair.only_for
        yield "Weights", "Overread holds none. Only the vendor can make this change."
        return
    if rules := rule_changes(before.card, after.card):
        yield "Card", shortened(" ".join(rules))
    if before.sha256 == after.sha256:
        yield "Weights", text(f"{before.sha256} (unchanged)", "mono")
    else:
        yield "Weights before", text(f"{before.sha256} (version {before.version})", "mono")
        yield "Weights after", text(after.sha256, "mono")


def _setbacks(gate: Gate) -> Iterator[Flowable]:
    if not gate.worse:
        yield text(gate_tables.NOTHING_WORSE)
    for setback in gate.worse[:_SETBACKS_ON_PAGE_ONE]:
        words = f"{capitalised(gate_wording.setback_text(setback))}."
        yield text(f"{words} {gate_tables.weight(setback).text}.", "bullet")
    if rest := gate.worse[_SETBACKS_ON_PAGE_ONE:]:
        shown = sum(at.shown for at in rest)
        yield text(
            f"And {len(rest)} more, {shown or 'none'} of them beyond chance: see What got worse, "
            "on the next pages.",
            "small",
        )


def _evidence(candidate: Candidate) -> Iterator[Flowable]:
    repair = candidate.repair
    if candidate.has_weights:
        yield text("What the gate found", "heading")
        yield text(repair.gate.summary)
    sections = [decisions_section(candidate), repair_tables.data_used(repair.parts)]
    for section in (*sections, *gate_tables.gate_sections(repair.gate)):
        if section.rows:
            yield from set_section(section)


def _method(repair: Repair) -> Iterator[Flowable]:
    data = repair_tables.data_used(repair.parts).title
    for section in repair_tables.method_sections(repair):
        if section.title != data:
            yield from set_section(section)
    if repair.training:
        yield curve_part(repair.training)
    yield text("Notes and limits", "heading")
    for note in dict.fromkeys((*repair.gate.notes, *repair.notes, *_LIMITS)):
        yield text(note, "bullet")


def _files(record: ChangeRecord) -> Iterator[Flowable]:
    if record.files:
        yield text("Exported files", "heading")
        rows = [(at.name, text(at.sha256, "mono")) for at in record.files]
        yield layout.table(("File", "SHA-256"), rows, (3, 4.4))


def _record(candidate: Candidate, signer: Signer) -> Flowable:
    repair = candidate.repair
    rows: list[tuple[str, str | Flowable]] = [*part_rows(repair.parts)]
    runs = [f"repair {repair.run}", *(f"{at.kind} {at.run}" for at in candidate.decisions)]
    runs += [f"comparison {repair.gate.comparison}"] * bool(repair.gate.comparison)
    rows += [("Runs", capitalised(", ".join(runs))), ("Seed", str(repair.seed))]
    rows.append(("Versions", ", ".join(f"{name} {at}" for name, at in repair.versions.items())))
    remark = "The signature shows who wrote this record. The approver's name is as it was typed."
    return signed_record(rows, signer, remark=remark)
