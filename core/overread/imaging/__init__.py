"""Files to displayed pixels. Runs in workers only."""
