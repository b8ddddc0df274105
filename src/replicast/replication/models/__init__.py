"""Models of an original and its repeat under a publication filter."""
