"""The test for decline, and the alerts that it raises."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from overread.domain.alerts import Alert
from overread.domain.errors import InputError
from overread.domain.runs import now
from overread.operations.declining.labelling import (
    AddLabels,
    LabelOptions,
    add_labels,
    refusal_lines,
)
from overread.operations.declining.requests import CheckDecline, DeclineChecked, read_span
from overread.operations.operation import Context, operation
from overread.operations.tool_results import tool_results

if TYPE_CHECKING:
    from overread.operations.declining.subject import Subject


@operation("decline", recorded=True)
def check_decline(context: Context, request: CheckDecline) -> DeclineChecked:
    """Test on labelled studies whether a tool does worse now than in a reference period."""
    from overread.decline import sentences
    from overread.decline.comparison import verdict_of
    from overread.metrics.weighted_sample import CHOICES, NOT_STATED
    from overread.operations.declining.label_store import stored_labels
    from overread.operations.declining.subject import subject_of, versions_of

    held = tool_results(context.workspace, request.tool)
    # A slip in typing is refused before any label is stored.
    held.findings(request.finding)
    versions_of(held, request)
    for period in (request.reference, request.current):
        read_span(period)
    stored = _store_labels(context, request)
    with context.workspace.tool_files.reading(request.tool) as file:
        labels = stored_labels(file)
    context.job.report("Comparing the two sets")
    unstated = (labels.chosen_by == NOT_STATED) & labels.source.equals("")
    if request.labels is None:
        chosen_by = np.where(unstated, CHOICES[request.chosen_by], labels.chosen_by)
        labels = replace(labels, chosen_by=chosen_by)
    try:
        subject = subject_of(held, labels.spelt_as(held.results), request)
    except InputError as error:
        if stored:
            raise InputError(f"{error} The table's labels are stored.") from error
        raise
    assessment = subject.assessment
    rows, counts = assessment.results, tuple(assessment.counts())
    result = DeclineChecked(
        run=context.run_id,
        at=now(),
        tool=held.tool.name,
        verdict=verdict_of(rows),
        headline=sentences.headline(rows),
        summary=sentences.summary(rows),
        caution=sentences.caution(assessment),
        reference=subject.reference,
        current=subject.current,
        results=tuple(rows),
        tests=sum(row.p is not None for row in rows),
        counts=counts,
        readings=assessment.readings,
        notes=(*subject.notes, *sentences.notes(assessment, counts), *stored),
        alerts=_keep_alerts(context, request.tool, subject),
    )
    # With the tool too, so that it follows a renaming and goes when the tool is removed.
    with context.workspace.tool_files.changing(request.tool) as file:
        file.put("decline", result, key=result.run)
    return result


def _store_labels(context: Context, request: CheckDecline) -> list[str]:
    """What the result should say of the table."""
    if request.labels is None:
        if request.sheet or request.label_column:
            raise InputError("A sheet or a column is chosen in a label table. Give one (--labels).")
        return []
    options = {name: getattr(request, name) for name in LabelOptions.model_fields}
    added = context.run(add_labels, AddLabels(table=request.labels, **options))
    return [added.text, *refusal_lines(added.refused, most=3), *added.warnings]


def _keep_alerts(context: Context, tool: str, subject: "Subject") -> tuple[str, ...]:
    from overread.decline.episodes import declined_findings, new_alerts, recovered, standing_alert

    assessment, spans = subject.assessment, (subject.reference, subject.current)
    files, findings = context.workspace.tool_files, declined_findings(assessment)
    with files.reading(tool) as file:
        known = file.records("alert", Alert)
    fresh = [at for at in findings if not standing_alert(known, at, subject.current)]
    raised = new_alerts(assessment, fresh, *spans, lambda: context.job.report("Dating the decline"))
    with files.changing(tool) as file:
        # Again, since another copy may have raised or noted one meanwhile.
        known = file.records("alert", Alert)
        raised = [at for at in raised if not standing_alert(known, at.finding, subject.current)]
        for alert in (*raised, *recovered(known, assessment.results, *spans)):
            file.put("alert", alert, key=alert.id)
    standing = (standing_alert([*known, *raised], at, subject.current) for at in findings)
    return tuple(dict.fromkeys(alert.id for alert in standing if alert))
