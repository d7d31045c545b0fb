"""Turning what a deployed tool sends into results."""
