"""Reading the user's tables and joining them to images."""
