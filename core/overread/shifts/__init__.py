"""Simulated changes to images. Only the catalogue may be imported outside a worker."""
