"""Shortcut checks, of an audit or of a data set alone."""
