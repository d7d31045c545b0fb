"""Testing a tool's results against labels."""

from typing import Annotated

from overread.domain.acceptance import Acceptance, Comparison, EarlierRun, LabelOrigin
from overread.domain.criteria import Criterion, read_criteria
from overread.domain.errors import InputError
from overread.domain.runs import now
from overread.domain.version import __version__
from overread.operations.accepting import subjects
from overread.operations.accepting.criteria import AcceptanceHistory, history_of
from overread.operations.accepting.printing import AcceptanceFinished
from overread.operations.accepting.references import Reference, reference_of
from overread.operations.accepting.requests import Accept
from overread.operations.accepting.tested_studies import TestedStudies, keep_run
from overread.operations.fields import Argument
from overread.operations.operation import Context, Request, operation
from overread.operations.reports import ExportReport, ReportOptions, export_report
from overread.operations.tool_results import ToolResults, tool_results
from overread_models.card import name_key


class ShowAcceptance(Request):
    run: Annotated[str, Argument("RUN", positional=True)]


@operation("accept", recorded=True, asking_approves=True)
def accept(context: Context, request: Accept) -> AcceptanceFinished:
    """Test a tool's results against labels and criteria: pass, fail or inconclusive."""
    workspace = context.workspace
    request.check_report(context, request.report)
    held = tool_results(workspace, request.tool)
    with workspace.tool_files.reading(request.tool) as file:
        history, tested = history_of(file), TestedStudies.of(file)
    context.job.report("Reading the labels")
    reference = reference_of(workspace, held, request)
    test = _test(context, request, held, reference, history, tested)
    earlier = EarlierRun(
        run=test.run,
        created_at=test.created_at,
        version=test.version,
        verdict=test.verdict,
        require=tuple(dict.fromkeys(check.criterion for check in test.criteria)),
        criteria_in_force=len(history.criteria),
    )
    context.record(test)
    with workspace.tool_files.changing(request.tool) as file:
        keep_run(file, earlier, reference.labels.accession)
    if request.report is None:
        return AcceptanceFinished(**dict(test))
    options = {name: getattr(request, name) for name in ReportOptions.model_fields}
    signed = context.run(export_report, ExportReport(run=test.run, out=request.report, **options))
    return AcceptanceFinished(**dict(test), report=signed.exported_to, signer=signed.signer)


@operation("acceptance show")
def show_acceptance(context: Context, request: ShowAcceptance) -> AcceptanceFinished:
    """Show a finished acceptance test again."""
    test = context.workspace.runs.result(request.run, "accept", Acceptance)
    return AcceptanceFinished(**dict(test))


def _test(
    context: Context,
    request: Accept,
    held: ToolResults,
    reference: Reference,
    history: AcceptanceHistory,
    tested: TestedStudies,
) -> Acceptance:
    # Imported here so that other commands do not wait for scipy.
    from overread.acceptance import analysis, judging, provenance, summary

    workspace, findings = context.workspace, held.findings()
    given, fixed = read_criteria(request.require, findings), _fixed(history, findings)
    thresholds, prevalences = request.thresholds(findings), request.prevalences(findings)
    if thresholds and not held.tool.holdings.has_scores:
        raise InputError(f"'{request.tool}' gives flags and no scores. Leave the threshold out.")
    labels, table = reference.labels, reference.table
    ours = subjects.tested(workspace, held, labels, request.tool_version)
    results = subjects.at_thresholds(ours.results, thresholds)
    other = other_results = None
    if request.compare is not None:
        other = subjects.compared(workspace, held, labels, request.compare, ours.subject)
        is_same_tool = other.subject.tool == request.tool
        other_results = subjects.at_thresholds(other.results, thresholds if is_same_tool else {})
    chosen_by = request.chosen_by or reference.chosen_by
    question = analysis.Question(
        labels,
        results,
        given or fixed,
        other_results,
        held.results,
        prevalences,
        request.studies_per_day,
        reference.subgroups,
        chosen_by,
    )
    found = analysis.analyse(question, lambda done: context.job.report("Measuring", done))
    origin = provenance.origin_of(
        history.in_force,
        given if set(given) != set(fixed) else (),
        history.runs,
        tested.first_runs(labels.accession),
    )
    unlabelled = [name for name in findings if name not in labels.finding.used()]
    # The reader's own warnings may quote the file.
    quoting = table.table.warnings if table else ()
    of_labels = [each for each in table.warnings if each not in quoting] if table else []
    notes = [*ours.notes, *of_labels, *found.notes]
    if chosen_by:
        notes.append(_CHOICES[chosen_by])
    if thresholds:
        notes.insert(0, _THRESHOLD_CAVEAT)
    return Acceptance(
        **dict(ours.subject),
        run=context.run_id,
        created_at=now(),
        verdict=judging.overall(found.checks),
        headline=summary.headline(found.checks, origin),
        summary=summary.summary(found, origin, unlabelled, other.subject if other else None),
        criteria=tuple(found.checks),
        criteria_origin=origin,
        results=tuple(found.results),
        flow=tuple(found.flow),
        local=tuple(found.local),
        subgroups=tuple(found.subgroups),
        curves=tuple(found.curves),
        comparison=other and Comparison(other=other.subject, differences=tuple(found.differences)),
        labels=LabelOrigin(
            source="table" if table else "stored",
            studies=len(labels.accession.used()),
            patients=found.patients,
            fingerprint=provenance.fingerprint(labels),
            sha256=table.sha256 if table else None,
            joined_by=table.joined_by if table else None,
            read_from=table.read_from if table else (),
        ),
        refused=table.refused if table else (),
        warnings=quoting,
        notes=tuple(notes),
        decision_rule=subjects.decision_rule(results, thresholds),
        vendor=held.tool.profile.vendor,
        intended_use=held.tool.profile.intended_use,
        overread_version=__version__,
        threshold_given=bool(thresholds),
        period=subjects.period(results, labels),
    )


_CHOICES = {
    "flag": "The studies are stated to be all there were, or chosen at random or by their flag.",
    "truth": "The studies are stated to be chosen by the truth, without regard to the tool.",
}
_THRESHOLD_CAVEAT = (
    "The threshold was given for this run. The figures hold only if the tool is deployed at it, "
    "and flatter the tool if it was chosen on these studies."
)


def _fixed(history: AcceptanceHistory, findings: list[str]) -> tuple[Criterion, ...]:
    """Criteria fixed before there were results may spell a finding otherwise."""
    spelt = {name_key(name): name for name in findings}
    return tuple(
        each.model_copy(update={"finding": spelt.get(name_key(each.finding or ""), each.finding)})
        for each in (history.in_force.require if history.in_force else ())
    )
