"""Levels that lie between a shift's defaults."""

import math

from overread.domain.catalogue import ShiftInfo


def tidy(info: ShiftInfo, level: float) -> float:
    """Within its limits, and with no more digits than a measured level deserves."""
    assert info.limits
    low, high = info.limits
    size = min(info.severity(level), abs(level)) or info.severity(level)
    if size:
        scale = max(info.severity(at) for at in info.levels)
        digits = 1 - math.floor(math.log10(max(size, scale / 100)))
        # A factor such as 0.93 needs no third decimal for being near 1.
        if size < abs(level):
            digits = min(digits, 2)
        level = round(level, 0 if info.whole_levels else digits)
    return float(min(max(level, low), high)) + 0.0


def scaled(info: ShiftInfo, level: float, factor: float) -> float:
    """That many times as far from the unchanged image."""
    identity = info.identity or 0.0
    return tidy(info, identity + factor * (level - identity))
