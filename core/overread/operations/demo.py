"""The whole job on generated phantoms, through the same operations as on real studies."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import Field

from overread.demo.tools import DRIFTING_TOOL
from overread.domain.audit import Verdict
from overread.domain.record import Record
from overread.domain.wording import planner_text
from overread.jobs.tasks import MakeDemoStudies, TrainDemoModel
from overread.operations.assistant import chosen_assistant
from overread.operations.auditing import RunAudit, audit
from overread.operations.committee.writing import WriteForCommittee, committee
from overread.operations.comparing.comparing import CompareModels, compare_models
from overread.operations.data import AddData, add_data
from overread.operations.demo_assistant import ensure_conversation
from overread.operations.demo_drift import ensure_drift, explain_the_unit
from overread.operations.demo_explanation import ensure_explanation
from overread.operations.demo_narration import narrate
from overread.operations.demo_repair import ensure_proposal, ensure_repair
from overread.operations.demo_tools import ensure_tools
from overread.operations.models import AddModel, add_model
from overread.operations.operation import Context, Request, operation
from overread.operations.planning import Plan, plan
from overread.operations.reports import ExportReport, export_report
from overread_models.card_file import read_card

MODEL_NAME = "Demo consolidation model"
DATA_NAME = "Demo chest phantoms"
CONTEXT = "Chest radiographs from mobile units, a miss is worse than a false flag"
_DECISION = "To keep the tool in use, and ask its vendor for a new threshold on the mobile unit."
_STUDIES = 160
# The first version has the same weights, and flags too readily.
_FIRST_THRESHOLD = 0.1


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
    committee_report: Path
    """On the tool whose scanner drifted. It awaits its approver."""
    tools: dict[str, str]
    """Each simulated tool, and where its monitor stands."""
    versions: str
    """How the classifier's two versions compare."""
    new_unit: str
    """The shifts that explain a new unit's films."""
    explanation: str
    """How many of some flagged phantoms have a credible counterfactual."""
    repair: str
    """The gate's verdict on the classifier, repaired from its audit."""
    proposal: str
    """And on a new threshold for the tool whose scanner drifted."""
    assistant: str
    """A request about that tool, and the commands that it led to."""

    def lines(self) -> Iterator[str]:
        yield from (f"{name}: {standing}" for name, standing in self.tools.items())
        yield f"Audit of a classifier trained on phantoms: {self.headline}.\n{self.summary}"
        yield f"Its two versions: {self.versions}.\nA new mobile unit: {self.new_unit}."
        yield f"Its explanation: {self.explanation}."
        yield f"Its repair: {self.repair}.\nA threshold for the drifting scanner: {self.proposal}."
        yield f"The assistant: {self.assistant}."
        yield f"For the committee: {self.committee_report}"
        yield f"{self.planned_by}\nReport: {self.report}"


@operation("demo", asking_approves=True)
def run_demo(context: Context, request: RunDemo) -> DemoFinished:
    """Monitor three simulated tools, audit, explain and repair a classifier, and sign a report."""
    chosen_assistant(context)
    folder = context.workspace.folder / "demo"
    # Planning needs neither the phantoms nor the classifier, so it takes another core meanwhile.
    with context.alongside(plan, Plan(context=CONTEXT)) as planned:
        tools = ensure_tools(context, folder / "results")
        narrate(context, "The monitors are ready to open. Drawing phantom radiographs to audit on.")
        _ensure_studies(context, folder / "studies")
        narrate(context, "Training a small classifier, to stand for a tool with a checkpoint.")
        _ensure_model(context, folder / "model")
        narrate(context, "Auditing the classifier for mobile units, to find where it breaks.")
        versions = _compare_versions(context)
        result = context.run(audit, RunAudit(model=MODEL_NAME, data=DATA_NAME, plan=planned()))
    narrate(context, "The audit is ready. A new mobile unit arrives: comparing its films.")
    tools[MODEL_NAME] = ensure_drift(context, MODEL_NAME, DATA_NAME, folder / "later")
    new_unit = explain_the_unit(context, MODEL_NAME, DATA_NAME)
    narrate(context, "Explaining some of the classifier's flags with counterfactuals.")
    explained = ensure_explanation(context, MODEL_NAME, DATA_NAME)
    narrate(context, "The explanations are ready. Repairing a vendor's tool and the classifier.")
    proposal = ensure_proposal(context)
    repaired = ensure_repair(context, MODEL_NAME, DATA_NAME, result.run)
    narrate(context, "The repairs are ready. Asking the assistant about the alert, and signing.")
    conversation = ensure_conversation(context)
    out = folder / f"audit-{result.run}.pdf"
    context.run(export_report, ExportReport(run=result.run, out=out, workstation_key=True))
    for_committee = folder / f"committee-{context.run_id}.pdf"
    asked = WriteForCommittee(
        tool=DRIFTING_TOOL, out=for_committee, decision=_DECISION, workstation_key=True
    )
    context.run(committee, asked)
    return DemoFinished(
        committee_report=for_committee,
        run=result.run,
        verdict=result.verdict,
        headline=result.headline,
        summary=result.summary,
        planner=result.plan.planner,
        planned_by=planner_text(result.plan),
        report=out,
        tools=tools,
        versions=versions,
        new_unit=new_unit,
        explanation=explained,
        repair=repaired,
        proposal=proposal,
        assistant=conversation,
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
        card = read_card(weights.with_suffix(".toml"))
        eager = card.model_copy(update={"thresholds": {card.findings[0]: _FIRST_THRESHOLD}})
        context.run(add_model, AddModel(file=weights, name=MODEL_NAME, card=eager))
        context.run(add_model, AddModel(file=weights, name=MODEL_NAME, new_version=True))


def _compare_versions(context: Context) -> str:
    request = CompareModels(
        model=MODEL_NAME,
        against=f"{MODEL_NAME}@1",
        data=DATA_NAME,
        shift=("contrast=0.9,0.75",),
        metric=("auroc",),
    )
    return context.run(compare_models, request).headline
