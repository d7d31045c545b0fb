"""Two models on one plan."""
