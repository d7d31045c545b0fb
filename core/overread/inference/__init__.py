"""Preprocessing by the card, devices and scoring. Runs in workers only."""
