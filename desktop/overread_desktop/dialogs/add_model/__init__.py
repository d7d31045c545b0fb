"""The guide through which a model is added, one step to a module."""
