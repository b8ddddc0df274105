"""Faces of a result: words, terminal text, files, figures and reports."""
