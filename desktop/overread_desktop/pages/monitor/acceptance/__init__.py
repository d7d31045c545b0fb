"""The Acceptance tab."""
