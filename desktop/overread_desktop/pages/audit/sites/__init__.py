"""Two real data sets, and the shifts that explain their difference."""
