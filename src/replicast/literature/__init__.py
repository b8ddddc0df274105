"""A literature of results: `audit` and `simulate`."""
