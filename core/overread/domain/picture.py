from dataclasses import dataclass

import numpy as np

from overread.domain.record import Floats


def window_limits(level: float, width: float) -> tuple[float, float]:
    """The values shown black and white by a LINEAR window (DICOM PS3.3 C.11.2.1.2)."""
    return level - width / 2, level + width / 2 - 1


@dataclass(frozen=True, eq=False)
class Picture:
    """Pixel values with the window that shows them. The viewer and the model share this step."""

    values: Floats
    """Rows x columns, with a last axis of three for colour."""
    low: float = 0.0
    high: float = 1.0
    inverted: bool = False
    hounsfield: bool = False

    @property
    def colour(self) -> bool:
        return self.values.ndim == 3

    @property
    def level_and_width(self) -> tuple[float, float]:
        """As a DICOM header states them, counting both end values."""
        step = float(self.high - self.low > 1)
        return (self.low + self.high + step) / 2, self.high - self.low + step

    def displayed(self) -> Floats:
        """Brightness from 0 (black) to 1 (white)."""
        width = max(self.high - self.low, 1e-12)
        shown = np.clip((self.values - self.low) / width, 0, 1).astype(np.float32, copy=False)
        # Polarity comes after the window, which is stated in stored units.
        return 1 - shown if self.inverted else shown
