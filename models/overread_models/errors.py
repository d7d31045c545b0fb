class ModelError(ValueError):
    """A card or model file cannot be used. The message names the cause and the remedy."""
