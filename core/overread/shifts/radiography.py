"""Artefacts of projection radiography."""

from overread.shifts.chance import Shift

SHIFTS: tuple[Shift, ...] = ()
