from typing import Any

from overread.operations.declining import answering, checking, labelling, reviewing
from overread.operations.operation import Operation

COMMANDS: tuple[Operation[Any, Any], ...] = (
    labelling.add_labels,
    labelling.list_labels,
    checking.check_decline,
    reviewing.draw_review,
    reviewing.list_reviews,
    reviewing.show_review,
    answering.answer_item,
    answering.export_worksheet,
    answering.import_worksheet,
)
