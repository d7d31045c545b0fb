"""The operations that are commands. The window also has its own, in `viewing`."""

from typing import Any

from overread.operations import (
    approving_reports,
    assistant,
    audit_time,
    auditing,
    contact_sheet,
    data,
    demo,
    doctor,
    gallery,
    history,
    inclusion,
    listing,
    model_check,
    model_suggestion,
    models,
    planning,
    rendering,
    reports,
    safekeeping,
    scoring,
    settings,
)
from overread.operations.accepting import commands as accepting
from overread.operations.assisting import history as conversations
from overread.operations.assisting import loop
from overread.operations.candidates import commands as candidates
from overread.operations.committee import writing
from overread.operations.comparing import commands as comparing
from overread.operations.declining import commands as declining
from overread.operations.drifting import commands as drifting
from overread.operations.explaining import commands as explaining
from overread.operations.monitoring import commands as monitoring
from overread.operations.operation import Operation
from overread.operations.real_shift import commands as real_shift
from overread.operations.repairing import commands as repairing
from overread.operations.repeating import repeating
from overread.operations.results import commands as results
from overread.operations.shortcuts import commands as shortcuts
from overread.operations.tools import commands as tools
from overread.operations.training import commands as training
from overread.operations.watching import commands as watching

_IN_ORDER: tuple[Operation[Any, Any], ...] = (
    demo.run_demo,
    loop.ask,
    model_suggestion.suggest_card,
    model_check.check_model,
    models.add_model,
    models.remove_model,
    data.add_data,
    data.remove_data,
    inclusion.change_rules,
    rendering.render_image,
    scoring.score,
    planning.plan,
    auditing.audit,
    audit_time.audit_time,
    *comparing.COMMANDS,
    *real_shift.COMMANDS,
    *shortcuts.COMMANDS,
    *explaining.COMMANDS,
    *training.COMMANDS,
    *repairing.COMMANDS,
    *candidates.COMMANDS,
    *tools.COMMANDS,
    *results.COMMANDS,
    *watching.COMMANDS,
    *monitoring.COMMANDS,
    *drifting.COMMANDS,
    *declining.COMMANDS,
    *accepting.COMMANDS,
    reports.export_report,
    writing.committee,
    approving_reports.countersign,
    approving_reports.create_key,
    reports.verify,
    history.show_history,
    repeating.repeat,
    listing.list_contents,
    listing.show_audit,
    gallery.write_gallery,
    listing.show_catalogue,
    contact_sheet.catalogue_sheet,
    assistant.install_assistant,
    conversations.show_history,
    settings.change_settings,
    doctor.doctor,
    *safekeeping.COMMANDS,
)
COMMANDS = {operation.name: operation for operation in _IN_ORDER}
