"""The PDF of explained cases."""

from collections.abc import Callable, Iterator, Sequence

from reportlab.platypus import Flowable, KeepTogether

from overread.domain import explanation_tables as tables
from overread.domain import explanation_wording as words
from overread.domain.case_pictures import (
    DIFFERENCE_KEY,
    CasePictures,
    difference_map,
    evidence_map,
    mean_map,
    outlined,
    plain,
)
from overread.domain.explanation import ExplainedCase
from overread.domain.grounding import MAP_WORDS
from overread.domain.picture import Picture
from overread.domain.signature import Signer
from overread.domain.wording import capitalised, decision_rule, local_time, reference_text
from overread.jobs.explain_orders import ReportedRun
from overread.report import layout
from overread.report.closing import signed_record
from overread.report.document import build_pdf
from overread.report.layout import text
from overread.report.sections import section_parts, set_section

Printer = Callable[[Picture, bool], bytes]
"""Makes a PNG, marked if it is told that the picture is synthetic."""
KEY = f"{DIFFERENCE_KEY} {tables.CANDIDATE_KEY}"
_ACROSS = 4
_SIDE = layout.WIDTH / _ACROSS - 6


def explanation_pdf(
    title: str, runs: Sequence[ReportedRun], printer: Printer, signer: Signer
) -> bytes:
    story: list[Flowable] = [
        text("OVERREAD  ·  EXPLANATION REPORT", "kicker"),
        text(title, "title"),
        text(words.CAUTION),
    ]
    for part in runs:
        story += [text(str(part.run), "heading")] * (str(part.run) != title)
        story.append(text(f"Version {part.run.version} of the model, run {part.run.run}.", "small"))
        story += run_parts(part, printer)
    story.append(text(KEY, "small"))
    rows: list[tuple[str, str | Flowable]] = []
    for run in (part.run for part in runs):
        made = f"{local_time(run.created_at)}, with version {run.version} of the model"
        rows += [("Run", f"{run.run}, {made}"), ("Weights", text(run.model_sha256, "mono"))]
    story.append(signed_record(rows, signer))
    return build_pdf(story, title, f"Explanation {runs[-1].run.run}")


def run_parts(part: ReportedRun, printer: Printer) -> Iterator[Flowable]:
    run = part.run
    yield text(f"{words.headline(run)}. The model {decision_rule(run.card)}.")
    if run.cases[1:]:
        yield from set_section(tables.summary_section(run))
    if run.mean_edit:
        shown = layout.picture(printer(mean_map(part.mean), True), _SIDE) if part.mean else None
        about: list[Flowable] = [
            text(words.shortcut_text(run)),
            text(words.mean_key(run.mean_edit), "small"),
        ]
        body = layout.table(None, [(shown, about)], (1, _ACROSS - 1)) if shown else about[0]
        yield KeepTogether([text("The mean edit", "subheading"), body])
    yield from set_section(tables.method_section(run))
    yield from (text(note, "bullet") for note in run.notes)
    if part.hand_picked or len(part.cases) < len(run.cases):
        how = "were picked by a person" if part.hand_picked else "are the run's first"
        yield text(f"The cases below {how}.", "small")
    for case, pictures in part.cases:
        yield KeepTogether(list(_case(case, run.label, pictures, printer)))


def _case(
    case: ExplainedCase, label: str, pictures: CasePictures | None, printer: Printer
) -> Iterator[Flowable]:
    finding = next(each for each in case.findings if each.label == label)
    yield text(f"{capitalised(case.case)}, {reference_text(case.has_finding, label)}", "heading")
    verdict = words.case_verdict(case)
    headline = layout.judged(verdict, words.case_headline(case), "verdict")
    yield layout.banner(verdict, [headline, text(words.case_detail(case))])
    if pictures:
        original, edited = pictures.original, pictures.candidates[case.best]
        evidence = pictures.grad_cam if finding.map == "grad_cam" else pictures.occlusion
        shown = [("Original", plain(original), False)]
        if case.chosen:
            difference = outlined(difference_map(original, edited), pictures.region)
            shown += [("Counterfactual", plain(edited), True), ("Difference", difference, True)]
        if finding.map and evidence is not None:
            caption = f"Evidence, by {MAP_WORDS[finding.map]}"
            shown.append((caption, evidence_map(original, evidence), False))
        cells: list[Flowable | list[Flowable]] = [
            [layout.picture(printer(picture, is_synthetic), _SIDE), text(caption, "small")]
            for caption, picture, is_synthetic in shown
        ]
        yield layout.side_by_side(cells, _ACROSS)
    elif not case.printable:
        yield text("Its images are left out, as its header says that text is burned in.", "small")
    yield text(words.finding_text(finding))
    _, table = section_parts(tables.candidates_section(case, caption=""), "subheading")
    yield table
