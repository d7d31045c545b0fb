"""Making counterfactuals, and showing them again."""

from collections.abc import Iterator
from pathlib import Path

from overread.domain import explanation_tables as tables
from overread.domain import explanation_wording as words
from overread.domain.cases import Excluded
from overread.domain.errors import InputError
from overread.domain.explanation import ExplainedCase, Explanation, MeanEdit
from overread.domain.runs import now
from overread.domain.sections import section_lines
from overread.domain.wording import count, model_title
from overread.jobs.explain_orders import Explained, PriorFitted, Setting
from overread.operations.explaining.exporting import with_files
from overread.operations.explaining.requests import Explain, ShowExplanation
from overread.operations.explaining.setup import Setup, set_up
from overread.operations.explaining.stored import EXPLAIN, stored_explanation
from overread.operations.explaining.summing import RunningMean, summarised
from overread.operations.operation import Context, operation
from overread.operations.reports import ExportReport, ReportOptions, export_report
from overread.store.files import check_destination

_CASES_LISTED = 20


class ExplanationShown(Explanation):
    out: Path | None = None
    report: Path | None = None

    def lines(self) -> Iterator[str]:
        yield f"{self}.\n{words.headline(self)}.\n"
        for case in self.cases[:_CASES_LISTED]:
            yield f"{case.file}: {words.case_headline(case)}. {words.case_detail(case)}"
        if more := self.cases[_CASES_LISTED:]:
            yield f"And {count(len(more), 'more image')}; --json lists them all."
        first, *others = self.cases
        if others:
            yield from section_lines(tables.summary_section(self))
            yield f"\n{words.shortcut_text(self)}"
        else:
            yield from section_lines(tables.candidates_section(first))
            yield from section_lines(tables.findings_section(first.findings))
        yield ""
        yield from (f"Left out {each.file}: {each.reason}" for each in self.unreadable)
        yield from (f"Note: {note}" for note in (*self.notes, words.CAUTION))
        for name, value in (("Run", self.run), ("Images", self.out), ("Report", self.report)):
            yield from [f"{name}: {value}"] * bool(value)


@operation(EXPLAIN, recorded=True, asking_approves=True)
def explain(context: Context, request: Explain) -> ExplanationShown:
    """Edit images until a model changes its call, and test whether each edit can be believed."""
    if request.out:
        check_destination(request.out / "image.png", ".png")
    request.check_report(context, request.report)
    made = _explained(context, request, set_up(context, request))
    context.record(made)
    shown = _shown(context, made, request.out, unmarked=request.unmarked)
    if request.report:
        options = {name: getattr(request, name) for name in ReportOptions.model_fields}
        context.run(export_report, ExportReport(run=made.run, out=request.report, **options))
    return shown.model_copy(update={"report": request.report})


@operation("explanation show")
def show_explanation(context: Context, request: ShowExplanation) -> ExplanationShown:
    """Show an explanation again, or write its images."""
    if request.out:
        check_destination(request.out / "image.png", ".png")
    stored = stored_explanation(context.workspace, request.run)
    return _shown(context, stored, request.out, unmarked=request.unmarked)


def _shown(
    context: Context, run: Explanation, out: Path | None, *, unmarked: bool
) -> ExplanationShown:
    run = with_files(context, run, out, unmarked=unmarked) if out else run
    return ExplanationShown(**dict(run), out=out)


def _explained(context: Context, request: Explain, setup: Setup) -> Explanation:
    order, blobs, examples = setup.order, context.workspace.blobs, setup.examples
    cases: list[ExplainedCase] = []
    lost, mean, setting = list[Excluded](), RunningMean(), Setting("", ())
    for answer in context.workers.stream(order, context.job):
        if isinstance(answer, Explained):
            stored = blobs.put(answer.pictures.packed())
            cases.append(answer.case.model_copy(update={"pictures_sha256": stored}))
            mean.add(answer.case, answer.pictures)
        elif isinstance(answer, PriorFitted):
            fitted = {"prior_error": answer.error, "prior_seconds": answer.seconds}
            examples = examples.model_copy(update=fitted | {"prior_steps": request.prior_steps})
        elif isinstance(answer, Setting):
            setting = answer
        else:
            file = order.cases[len(cases) + len(lost)].file
            lost.append(Excluded(file=file, reason=answer.reason))
    if not cases:
        raise InputError(f"No image could be explained. Of {lost[0].file}: {lost[0].reason}.")
    patients = {each.file: each.patient for each in order.cases}
    return Explanation(
        run=context.run_id,
        created_at=now(),
        model=order.model.name,
        version=order.model.version,
        model_sha256=order.model.sha256,
        card=order.model.card,
        data=request.data,
        split=request.split,
        label=order.label,
        direction=order.direction,
        region=order.region.kind,
        eligible=setup.eligible,
        scored=setup.scored,
        summary=summarised(cases, [patients[case.file] for case in cases]),
        cases=tuple(cases),
        mean_edit=_mean_edit(context, mean),
        examples=examples,
        segmenter=order.segmenter,
        second_model=model_title(order.second[0]) if order.second else None,
        device=setting.device,
        unreadable=(*setup.unreadable, *lost),
        notes=(*setup.notes, *setting.notes, *_notes(cases, len(lost) + len(setup.unreadable))),
    )


def _mean_edit(context: Context, mean: RunningMean) -> MeanEdit | None:
    if mean.cases < 2:
        return None
    pictures = mean.pictures()
    return MeanEdit(
        cases=mean.cases,
        anatomy_area=None if pictures.anatomy is None else float(pictures.anatomy.mean()),
        pictures_sha256=context.workspace.blobs.put(pictures.packed()),
    )


def _notes(cases: list[ExplainedCase], lost: int) -> Iterator[str]:
    notes = [note for case in cases for note in case.notes]
    for note in dict.fromkeys(notes):
        yield f"For {count(notes.count(note), 'image')}: {note}" if cases[1:] else note
    if any(case.slice is not None for case in cases):
        yield "Of a volume, only one slice is edited. Other slices may keep its call."
    if lost:
        yield f"The figures leave out {count(lost, 'image')} on which no edit could be tried."
