"""The flag-rate monitor, its triggers and alerts."""
