import os
from pathlib import Path
from typing import Annotated

from pydantic import Field, SecretStr

from overread.domain.acceptance import Acceptance
from overread.domain.audit_wording import audit_subject
from overread.domain.comparison import Comparison
from overread.domain.errors import InputError
from overread.domain.runs import SignedReport, now
from overread.domain.signature import Verification
from overread.domain.trained import TrainedModel
from overread.domain.wording import WORKSTATION_KEY_CAVEAT
from overread.jobs.acceptance_orders import WriteAcceptanceReport
from overread.jobs.comparison_orders import WriteComparisonReport
from overread.jobs.export_orders import WriteChangeRecord, WriteTrainingReport
from overread.jobs.order import Order
from overread.jobs.real_shift_orders import WriteDataComparisonReport
from overread.jobs.tasks import CheckKey, KeyChoice, SignedPdf, VerifyPdf, WriteAuditReport
from overread.operations.candidates.lineage import APPROVE
from overread.operations.candidates.recording import change_record, repeating
from overread.operations.candidates.standing import REPAIR, find_candidate, repair_summaries
from overread.operations.examples import example_images
from overread.operations.explaining.reporting import report_of_run
from overread.operations.explaining.stored import EXPLAIN
from overread.operations.fields import Argument, UserPath
from overread.operations.operation import Context, Request, operation
from overread.operations.real_shift.stored import COMPARE_DATA, example_sources, stored_comparison
from overread.store.files import check_destination, write_whole
from overread.store.workspace import Workspace

PASSWORD_VARIABLE = "OVERREAD_KEY_PASSWORD"


class ReportOptions(Request):
    signing_key: Annotated[UserPath | None, Argument("KEY")] = Field(
        None,
        description="sign with this PKCS#12 file, or a token through this PKCS#11 library; the "
        f"password or PIN is in {PASSWORD_VARIABLE} (default: the key in the settings, or else a "
        "generated workstation key)",
    )
    key_label: Annotated[str | None, Argument("LABEL")] = Field(
        None, description="which of a token's keys, if there are several"
    )
    workstation_key: bool = Field(False, description="sign with the generated workstation key")
    key_password: Annotated[SecretStr | None, Argument(hidden=True)] = Field(None, exclude=True)
    no_images: bool = Field(False, description="leave the example images out of the report")

    def needs_approval(self) -> str | None:
        # `report` is the job's own field, where it offers one.
        return "signing the report" if getattr(self, "report", None) else None

    def key_choice(self, workspace: Workspace) -> KeyChoice:
        given = self.key_password.get_secret_value() if self.key_password else None
        usual = None if self.workstation_key else workspace.settings().signing_key
        return KeyChoice(
            workspace.keys_folder,
            self.signing_key or usual,
            given or os.environ.get(PASSWORD_VARIABLE),
            self.key_label,
        )

    def check_report(self, context: Context, out: Path | None) -> None:
        """Before a long job, so that a wrong path or password does not waste it."""
        if out:
            check_destination(out, ".pdf")
            context.workers.ask(CheckKey(self.key_choice(context.workspace)), context.job)


class ExportReport(ReportOptions):
    run: Annotated[str, Argument("RUN", positional=True)] = Field(
        description="an audit, comparison, acceptance test, explanation, training or repair"
    )
    out: Annotated[UserPath, Argument("X.pdf")]

    def needs_approval(self) -> str:
        return "signing the report"


class CopyReport(Request):
    sha256: str = Field(pattern="^[0-9a-f]{64}$")
    out: UserPath


class Verify(Request):
    file: Annotated[UserPath, Argument("X.pdf", positional=True)]
    trust: Annotated[tuple[UserPath, ...], Argument("ROOT.pem")] = Field(
        (), description="also trust this root certificate"
    )

    def order(self, workspace: Workspace) -> VerifyPdf:
        if not self.file.is_file():
            raise InputError(f"There is no file {self.file}. Give the PDF to check.")
        roots = (*self.trust, *workspace.settings().trusted_roots)
        return VerifyPdf(self.file, roots, workspace.keys_folder)


@operation("report", recorded=True, asking_approves=True)
def export_report(context: Context, request: ExportReport) -> SignedReport:
    """Write a finished run, such as an audit, explanation or repair, as a signed PDF."""
    title, order = _report_of(context.workspace, request)
    check_destination(request.out, ".pdf")
    context.job.report("Writing the report")
    signed = context.workers.ask(order, context.job)
    return keep_report(context.workspace, request.run, title, signed, request.out)


def _report_of(workspace: Workspace, request: ExportReport) -> tuple[str, Order[SignedPdf]]:
    key = request.key_choice(workspace)
    kinds = {run.id: run.operation for run in workspace.runs.all()}
    if kinds.get(request.run) == "accept":
        test = workspace.runs.result(request.run, "accept", Acceptance)
        return f"Acceptance of {test}", WriteAcceptanceReport(test, key)
    if kinds.get(request.run) == "compare-models":
        compared = workspace.runs.result(request.run, "compare-models", Comparison)
        return f"Comparison of {compared}", WriteComparisonReport(compared, key)
    if kinds.get(request.run) == COMPARE_DATA:
        sites = stored_comparison(workspace, request.run)
        shown = None if request.no_images else example_sources(workspace, sites, to_print=True)
        return f"Comparison of {sites}", WriteDataComparisonReport(sites, shown, key)
    if kinds.get(request.run) in (APPROVE, REPAIR):
        candidate = find_candidate(workspace, request.run)
        record = change_record(workspace, candidate)
        title = f"Change record of {candidate.candidate} ({candidate.standing_title.lower()})"
        return title, WriteChangeRecord(record, key)
    if kinds.get(request.run) == "train":
        trained = workspace.runs.result(request.run, "train", TrainedModel)
        ended = next(run.finished_at for run in workspace.runs.all() if run.id == request.run)
        command = repeating(workspace, "train", request.run)
        return f"Training of {trained.name}", WriteTrainingReport(trained, command, ended, key)
    if kinds.get(request.run) == EXPLAIN:
        return report_of_run(workspace, request.run, key, with_images=not request.no_images)
    if kinds.get(request.run) in ("committee", "countersign"):
        raise InputError(
            "A committee report shows a tool as it is now. Write one with `overread committee`, "
            "or save a copy of an earlier one from the Reports page."
        )
    if kinds.get(request.run) == "monitor":
        raise InputError(
            "A monitoring report shows a tool as it is now. Write one with `overread monitor "
            "--report`, or save a copy of an earlier one from the Reports page."
        )
    if named := [at.run for at in repair_summaries(workspace) if at.candidate == request.run]:
        raise InputError(f"'{request.run}' is a candidate. Give the run of its repair, {named[0]}.")
    if request.run not in kinds and "accept" in kinds.values():
        raise InputError(
            f"There is no audit or acceptance test '{request.run}'. `overread list` gives the "
            "audits, and `overread criteria show` a tool's acceptance tests."
        )
    audit = workspace.runs.audit(request.run)
    files = None if request.no_images else example_images(workspace, audit)
    model, several = audit.model, bool(workspace.tools.versions(audit.model.name)[1:])
    subject = audit_subject(model.name, model.version, audit.data.name, has_versions=several)
    return f"Audit of {subject}", WriteAuditReport(audit, files, key)


def keep_report(
    workspace: Workspace,
    run: str,
    title: str,
    signed: SignedPdf,
    out: Path,
    *,
    is_only_copy: bool = False,
) -> SignedReport:
    """Stores a signed PDF under its recorded run, and writes the user's copy."""
    report = SignedReport(
        run=run,
        title=title,
        created_at=now(),
        sha256=workspace.blobs.put(signed.content),
        exported_to=out,
        signer=signed.signer,
    )
    earlier = {at.signer.fingerprint for at in workspace.runs.reports()}
    if signed.signer.workstation_key and signed.signer.fingerprint not in earlier:
        workspace.notices.append(f"A workstation key was made. {WORKSTATION_KEY_CAVEAT}")
    write_whole(out, signed.content)
    try:
        workspace.runs.add_report(report)
    except InputError:
        # A signed report that the workspace does not know of should not go round.
        if not is_only_copy:
            out.unlink(missing_ok=True)
        raise
    return report


@operation("report copy")
def copy_report(context: Context, request: CopyReport) -> Path:
    """Save the workspace's own copy of a signed report."""
    check_destination(request.out, ".pdf")
    write_whole(request.out, context.workspace.blobs.read(request.sha256))
    return request.out


@operation("verify")
def verify(context: Context, request: Verify) -> Verification:
    """Check that a signed PDF is unchanged, and whether its signer is trusted."""
    order = request.order(context.workspace)
    context.job.report("Checking the signature")
    return context.workers.ask(order, context.job)
