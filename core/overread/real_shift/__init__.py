"""Explaining the difference between two data sets by the catalogue's shifts."""
