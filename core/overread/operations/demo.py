"""The whole job on generated phantoms, through the same operations as on real studies."""

from pathlib import Path

from pydantic import Field

from overread.domain.audit import Verdict
from overread.domain.record import Record
from overread.domain.wording import planner_text
from overread.jobs.tasks import MakeDemoStudies, TrainDemoModel
from overread.operations.assistant import chosen_assistant
from overread.operations.auditing import RunAudit, audit
from overread.operations.data import AddData, add_data
from overread.operations.demo_drift import ensure_drift
from overread.operations.demo_tools import ensure_tools
from overread.operations.models import AddModel, add_model
from overread.operations.operation import Context, Request, operation
from overread.operations.planning import Plan, plan
from overread.operations.reports import ExportReport, export_report

MODEL_NAME = "Demo consolidation model"
DATA_NAME = "Demo chest phantoms"
CONTEXT = "Chest radiographs from mobile units, a miss is worse than a false flag"
_STUDIES = 160


class RunDemo(Request):
    no_window: bool = Field(False, description="print the result instead of opening the window")

    def needs_approval(self) -> str:
        return "training the demo's classifier and signing its report"


class DemoFinished(Record):
    run: str
    verdict: Verdict
    headline: str
    summary: str
    planner: str
    planned_by: str
    report: Path
    tools: dict[str, str]
    """Each simulated tool, and where its monitor stands."""


@operation("demo", asking_approves=True)
def run_demo(context: Context, request: RunDemo) -> DemoFinished:
    """Monitor three simulated tools, audit a classifier on phantoms, and sign a report."""
    chosen_assistant(context)
    folder = context.workspace.folder / "demo"
    # Planning needs neither the phantoms nor the classifier, so it takes another core meanwhile.
    with context.alongside(plan, Plan(context=CONTEXT)) as planned:
        tools = ensure_tools(context, folder / "results")
        _ensure_studies(context, folder / "studies")
        _ensure_model(context, folder / "model")
        result = context.run(audit, RunAudit(model=MODEL_NAME, data=DATA_NAME, plan=planned()))
    tools[MODEL_NAME] = ensure_drift(context, MODEL_NAME, DATA_NAME, folder / "later")
    out = folder / f"audit-{result.run}.pdf"
    context.run(export_report, ExportReport(run=result.run, out=out, workstation_key=True))
    return DemoFinished(
        run=result.run,
        verdict=result.verdict,
        headline=result.headline,
        summary=result.summary,
        planner=result.plan.planner,
        planned_by=planner_text(result.plan),
        report=out,
        tools=tools,
    )


def _ensure_studies(context: Context, folder: Path) -> None:
    known = context.workspace.datasets.find(DATA_NAME)
    # The phantoms are the same each time, so a lost folder can be drawn again.
    if not (known and folder.is_dir()):
        list(context.workers.stream(MakeDemoStudies(folder, _STUDIES), context.job))
    if not known:
        labels = folder / "labels.csv"
        context.run(add_data, AddData(folder=folder / "DICOM", name=DATA_NAME, labels=labels))


def _ensure_model(context: Context, folder: Path) -> None:
    if not context.workspace.tools.find(MODEL_NAME):
        list(context.workers.stream(TrainDemoModel(folder), context.job))
        weights = folder / "phantom-classifier.safetensors"
        context.run(add_model, AddModel(file=weights, name=MODEL_NAME))
