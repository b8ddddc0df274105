"""The results in a paper's tables, whichever format gave their cells.

docs/methods/documents.md describes the rules.
"""
