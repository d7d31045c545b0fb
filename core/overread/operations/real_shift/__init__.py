"""The difference between two real data sets, in the terms of the catalogue."""
