"""The Inputs tab."""
