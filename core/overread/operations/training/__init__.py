"""Training a new model."""
