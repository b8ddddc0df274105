"""A client for the E-utilities of NCBI: search, then fetch, with a journal to resume from."""
