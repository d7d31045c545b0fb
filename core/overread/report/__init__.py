"""Signed PDF reports."""
