"""Shortcuts, duplicates and shared patients in a data set, with no model."""
