from typing import Any

from overread.operations.explaining import (
    explaining,
    locating,
    pinning,
    questions,
    segmenters,
    vision,
)
from overread.operations.operation import Operation

COMMANDS: tuple[Operation[Any, Any], ...] = (
    explaining.explain,
    explaining.show_explanation,
    pinning.pin_case,
    pinning.report_pinned,
    locating.find,
    questions.ask_about,
    locating.segment,
    segmenters.add_segmenter,
    segmenters.list_segmenters,
    segmenters.remove_segmenter,
    vision.install_vision,
    vision.show_vision,
    vision.remove_vision,
)
