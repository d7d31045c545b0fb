"""The Repair page: starting a repair or a training, following it, and judging its result."""
