"""Remedies, their choice and the gate. Pure functions of scores: no torch."""
