"""The operations that are commands. The window also has its own, in `viewing`."""

from typing import Any

from overread.operations import (
    assistant,
    auditing,
    data,
    demo,
    doctor,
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
from overread.operations.operation import Operation

_IN_ORDER: tuple[Operation[Any, Any], ...] = (
    demo.run_demo,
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
    reports.export_report,
    reports.verify,
    listing.list_contents,
    listing.show_audit,
    listing.show_catalogue,
    assistant.install_assistant,
    settings.change_settings,
    doctor.doctor,
    *safekeeping.COMMANDS,
)
COMMANDS = {operation.name: operation for operation in _IN_ORDER}
