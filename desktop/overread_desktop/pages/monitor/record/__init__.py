"""The About the tool tab."""
