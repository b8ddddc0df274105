"""Files to columns, and the one vocabulary of headers and scales."""
