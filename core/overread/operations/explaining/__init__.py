"""Counterfactuals, grounded findings and outlines."""
