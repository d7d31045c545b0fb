"""The committee's report on one tool."""
