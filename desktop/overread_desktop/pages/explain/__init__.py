"""Counterfactuals and grounded findings."""
