from PySide6.QtCore import Qt

from overread.domain.monitoring import Standing, Status
from overread_desktop.widgets.banner import Banner

# No standing is green or ticked: outputs alone cannot show that a tool works.
_SIGNS: dict[Standing, str] = {
    "alert": "!",
    "acknowledged": "!",
    "no_alert": "–",
    "not_watched": "?",
}


class StatusLine(Banner):
    def __init__(self, role: str = "strong") -> None:
        super().__init__(role)
        # Together in the middle, when its neighbours make it tall.
        self.headline.setAlignment(Qt.AlignmentFlag.AlignBottom)
        self.detail.setAlignment(Qt.AlignmentFlag.AlignTop)

    def show_status(self, status: Status) -> None:
        waiting = status.standing in ("alert", "acknowledged")
        self.say("worse" if waiting else "inconclusive", status.headline, status.detail)
        # The banner's own sign points down, which would read as a falling rate.
        self._sign.setText(_SIGNS[status.standing])
