"""The shipped fits and their file format."""
