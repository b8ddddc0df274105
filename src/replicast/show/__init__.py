"""The documented home of `draw`."""
