"""Whether a tool meets criteria that were fixed beforehand, from its outputs and labels."""
