"""Collecting explained cases, from any number of runs, for one model's report."""

from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from overread.domain.errors import InputError
from overread.domain.explanation import Pin
from overread.domain.record import Record
from overread.domain.runs import SignedReport
from overread.domain.wording import count
from overread.jobs.explain_orders import WriteExplanationReport
from overread.operations.explaining.reporting import reported
from overread.operations.explaining.requests import RunId
from overread.operations.explaining.stored import PINNED, pins_of, stored_explanation
from overread.operations.fields import Argument, ModelName, UserPath
from overread.operations.operation import Context, Request, operation
from overread.operations.reports import ReportOptions, keep_report
from overread.store.files import check_destination


class PinCase(Request):
    run: RunId
    case: Annotated[str | None, Argument("FILE")] = Field(
        None, description="one of its images, if it has several"
    )
    undo: bool = Field(False, description="take it out of the report again")


class Pinned(Record):
    model: str
    pins: tuple[Pin, ...]

    def lines(self) -> Iterator[str]:
        yield f"The report of '{self.model}' holds {count(len(self.pins), 'case')}."
        yield from (f"  {pin.run}  {pin.file}" for pin in self.pins)


class ReportPinned(ReportOptions):
    model: ModelName
    out: Annotated[UserPath, Argument("X.pdf")]

    def needs_approval(self) -> str:
        return "signing the report"


@operation("explanation pin", recorded=True)
def pin_case(context: Context, request: PinCase) -> Pinned:
    """Add an explained case to its model's report."""
    run = stored_explanation(context.workspace, request.run)
    files = [case.file for case in run.cases if request.case in (None, case.file)]
    if len(files) != 1:
        raise InputError(f"Give --case, one of that run's images, such as {run.cases[0].file}.")
    if all(at.sha256 != run.model_sha256 for at in context.workspace.tools.versions(run.model)):
        raise InputError(f"'{run.model}' has been removed. This run can still be signed by itself.")
    pin = Pin(run=run.run, file=files[0])
    with context.workspace.tool_files.changing(run.model, revise=False) as file:
        if request.undo:
            file.drop(PINNED, pin.model_dump_json())
        else:
            file.put(PINNED, pin, pin.model_dump_json())
        return Pinned(model=run.model, pins=tuple(file.records(PINNED, Pin)))


@operation("explanation report", recorded=True, asking_approves=True)
def report_pinned(context: Context, request: ReportPinned) -> SignedReport:
    """Write the cases that were added to a model's report as a signed PDF."""
    workspace = context.workspace
    model = workspace.tools.get(request.model).name
    if not (pins := pins_of(workspace, model)):
        raise InputError(
            f"No case has been added to the report of '{model}'. Add some on the Explain page, or "
            "with `overread explanation pin`."
        )
    check_destination(request.out, ".pdf")
    runs = (stored_explanation(workspace, at) for at in dict.fromkeys(pin.run for pin in pins))
    parts = tuple(reported(workspace, at, pins, with_images=not request.no_images) for at in runs)
    title = f"Explained cases of {model}"
    context.job.report("Writing the report")
    order = WriteExplanationReport(title, parts, request.key_choice(workspace))
    signed = context.workers.ask(order, context.job)
    return keep_report(workspace, pins[-1].run, title, signed, request.out)
