"""Checking a model's card against its author's scores and against labels."""
