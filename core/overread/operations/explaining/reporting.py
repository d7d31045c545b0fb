"""What goes into a report of explanations."""

from overread.domain.explanation import Explanation, Pin
from overread.jobs.explain_orders import ReportedRun, WriteExplanationReport
from overread.jobs.tasks import KeyChoice
from overread.operations.explaining.stored import (
    case_pictures,
    mean_pictures,
    pins_of,
    stored_explanation,
)
from overread.store.workspace import Workspace

_CASES_UNLESS_PINNED = 4


def report_of_run(
    workspace: Workspace, run: str, key: KeyChoice, *, with_images: bool
) -> tuple[str, WriteExplanationReport]:
    stored = stored_explanation(workspace, run)
    part = reported(workspace, stored, pins_of(workspace, stored.model), with_images=with_images)
    return str(stored), WriteExplanationReport(str(stored), (part,), key)


def reported(
    workspace: Workspace, run: Explanation, pins: list[Pin], *, with_images: bool
) -> ReportedRun:
    """Its pinned cases, or else its first: never the best, which would flatter it."""
    files = {pin.file for pin in pins if pin.run == run.run}
    cases = [at for at in run.cases if at.file in files] or run.cases[:_CASES_UNLESS_PINNED]
    shown = tuple(
        (case, case_pictures(workspace, case) if with_images and case.printable else None)
        for case in cases
    )
    may_print = with_images and all(case.printable for case in run.cases)
    mean = mean_pictures(workspace, run.mean_edit) if run.mean_edit and may_print else None
    return ReportedRun(run, shown, mean, hand_picked=bool(files))
