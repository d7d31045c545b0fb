"""Shifts of any grey image."""

from overread.shifts.chance import Shift

SHIFTS: tuple[Shift, ...] = ()
