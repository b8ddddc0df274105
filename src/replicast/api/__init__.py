"""The verbs: each reads its input, fits and returns a result."""
