"""Simulated changes to images, as batched torch functions. Runs in workers only."""
