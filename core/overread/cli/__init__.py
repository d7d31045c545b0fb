"""The command line, derived from the operations."""
