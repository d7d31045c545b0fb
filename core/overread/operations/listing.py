"""Reading what the workspace and the catalogue hold."""

from typing import Annotated

from overread.domain import catalogue
from overread.domain.audit import Verdict
from overread.domain.audit_run import Audit
from overread.domain.audit_wording import audit_subject
from overread.domain.candidates import RepairSummary
from overread.domain.cases import Dataset
from overread.domain.catalogue import MetricInfo, ShiftInfo
from overread.domain.explanation import ExplanationListed
from overread.domain.inventory import Tool
from overread.domain.record import Record
from overread.domain.runs import SignedReport
from overread.domain.settings import Settings
from overread.domain.tools import ModelVersion
from overread.operations.assistant import AssistantStatus, assistant_status
from overread.operations.candidates.standing import repair_summaries
from overread.operations.explaining.stored import explanations_listed
from overread.operations.fields import Argument
from overread.operations.operation import Context, Request, operation

_SUMMARY_PATHS = {
    "run": "run",
    "created_at": "created_at",
    "model": "model.name",
    "model_version": "model.version",
    "model_sha256": "model.sha256",
    "data": "data.name",
    "verdict": "verdict",
    "headline": "headline",
    "summary": "summary",
}


class AuditSummary(Record):
    run: str
    created_at: str
    model: str
    model_version: int
    model_sha256: str
    data: str
    verdict: Verdict
    headline: str
    summary: str


class Contents(Record):
    tools: tuple[Tool, ...]
    models: tuple[ModelVersion, ...]
    datasets: tuple[Dataset, ...]
    audits: tuple[AuditSummary, ...]
    repairs: tuple[RepairSummary, ...]
    explanations: tuple[ExplanationListed, ...]
    reports: tuple[SignedReport, ...]
    settings: Settings
    assistant: AssistantStatus

    @property
    def deployed_first(self) -> list[Tool]:
        return sorted(self.tools, key=lambda tool: (not tool.holdings.results, tool.has_model))

    def candidate(self, name: str) -> RepairSummary | None:
        """A candidate is among the tools and models, to be scored, but it is not in use."""
        return next((at for at in self.repairs if at.holds_name and at.candidate == name), None)

    def subject(self, audit: AuditSummary) -> str:
        """Its model and data. The version is named wherever there has been more than one."""
        versions = [at.version for at in self.models if at.name == audit.model]
        versions += [at.model_version for at in self.audits if at.model == audit.model]
        several = max(versions) > 1
        return audit_subject(audit.model, audit.model_version, audit.data, has_versions=several)


class ShowAudit(Request):
    run: Annotated[str, Argument("RUN", positional=True)]


class Catalogue(Record):
    shifts: tuple[ShiftInfo, ...]
    scenarios: tuple[ShiftInfo, ...]
    metrics: tuple[MetricInfo, ...]


@operation("list")
def list_contents(context: Context, request: Request) -> Contents:
    """List the tools, models, data sets, audits, candidates, explanations and reports."""
    workspace = context.workspace
    stored = workspace.runs.fields("audit", "data.repair_part", *_SUMMARY_PATHS.values())
    # A gate's shortened audits would pass for a model's latest. Its comparison leads to them.
    audits = [summary for part, *summary in stored if part != "test"]
    return Contents(
        tools=tuple(workspace.tool_files.all()),
        models=tuple(workspace.tools.all()),
        datasets=tuple(workspace.datasets.all()),
        audits=tuple(AuditSummary(**dict(zip(_SUMMARY_PATHS, at, strict=True))) for at in audits),
        repairs=tuple(repair_summaries(workspace)),
        explanations=tuple(explanations_listed(workspace)),
        reports=tuple(workspace.runs.reports()),
        settings=workspace.settings(),
        assistant=assistant_status(context.engine.assistant),
    )


@operation("show")
def show_audit(context: Context, request: ShowAudit) -> Audit:
    """Show a finished audit again."""
    return context.workspace.runs.audit(request.run)


@operation("catalogue")
def show_catalogue(context: Context, request: Request) -> Catalogue:
    """List every shift, scenario and metric."""
    return Catalogue(
        shifts=tuple(catalogue.shifts().values()),
        scenarios=tuple(catalogue.scenarios().values()),
        metrics=tuple(catalogue.metrics().values()),
    )
