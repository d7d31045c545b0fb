"""Input drift, and performance estimated without labels."""
