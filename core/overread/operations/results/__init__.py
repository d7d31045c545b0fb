"""Bringing in a tool's results."""
