"""Forms that build one request each."""
