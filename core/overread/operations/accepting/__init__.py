"""Acceptance testing."""
