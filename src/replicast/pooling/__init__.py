"""Several studies of one effect: `meta` and `design`."""
