"""Originals and their repeats: `forecast`, `plan`, `fit`, `track_record` and `check`."""
