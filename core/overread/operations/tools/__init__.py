"""The inventory and its event log."""
