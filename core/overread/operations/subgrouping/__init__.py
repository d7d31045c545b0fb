"""Subgroups of an audit."""
