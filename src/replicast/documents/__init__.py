"""Files to text, and the statistics in it."""
