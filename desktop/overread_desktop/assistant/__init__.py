"""The assistant's dock."""
