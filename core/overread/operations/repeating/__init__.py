"""Running a stored run again, to see whether its figures come out the same."""
