"""What approval and rollback share."""

from collections.abc import Callable
from datetime import datetime

from overread.domain.candidates import Decision
from overread.domain.errors import Damaged
from overread.domain.inventory import Event
from overread.domain.runs import Run, now
from overread.domain.tools import ModelVersion
from overread.operations.operation import Context
from overread.store.database import RESTORE_ADVICE
from overread.store.decisions import Ruling, store_ruling
from overread.store.workspace import Workspace

ONLY_THIS_COPY = (
    "Only Overread's copy has changed. To change what runs on patients, hand over the files from "
    "`overread model export`, and log the day on which they take effect with `overread event add`."
)


def decide(context: Context, rule: Callable[[str], Ruling]) -> Decision:
    """`rule` is given the time. It reads the workspace as it is at that moment, or refuses."""
    moment = now()
    run = Run(
        id=context.run_id,
        operation=context.operation.name,
        started_at=context.started_at,
        finished_at=moment,
    )
    request = context.request.model_dump_json()
    decision = store_ruling(context.workspace, run, request, lambda: rule(moment))
    context.is_recorded = True
    return decision


def event_id(context: Context) -> str:
    return f"e{context.run_id.rpartition('-')[2]}"


def ruling(decision: Decision, text: str, version: ModelVersion | None) -> Ruling:
    day = datetime.fromisoformat(decision.decided_at).astimezone().date()
    event = Event(id=decision.event, date=day, kind="upgrade" if version else "other", text=text)
    return Ruling(decision, event, version)


def next_version(current: ModelVersion, source: ModelVersion, moment: str) -> ModelVersion:
    place = {"name": current.name, "version": current.version + 1, "added_at": moment}
    return source.model_copy(update=place)


def require_whole(workspace: Workspace, model: ModelVersion) -> None:
    if not workspace.blobs.is_whole(model.sha256):
        raise Damaged(
            f"The stored weights of '{model.name}', version {model.version}, are missing or "
            f"damaged. {RESTORE_ADVICE}"
        )
