"""Signed reports, and the history of who did what."""
