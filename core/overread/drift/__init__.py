"""Whether a tool's inputs have changed, and what its scores imply without labels."""
