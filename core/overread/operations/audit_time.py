from overread.operations.audit_request import AuditSubject
from overread.operations.audit_setup import scoring_for, set_up
from overread.operations.model_speed import AuditTime, estimate_time
from overread.operations.operation import Context, operation


@operation("audit-time")
def audit_time(context: Context, request: AuditSubject) -> AuditTime:
    """Say how long an audit would take on this computer, without running it."""
    return estimate_time(context, scoring_for(context, request, set_up(context, request)))
