"""Where a model does worse than elsewhere, on unchanged images."""
