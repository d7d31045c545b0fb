"""The Flag rate tab."""
