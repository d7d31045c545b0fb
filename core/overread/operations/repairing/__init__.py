"""Repairing a model, or a tool without weights."""
