"""The window of Overread."""
