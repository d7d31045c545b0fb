"""Metrics and their patient-level intervals, as pure functions of scores."""
