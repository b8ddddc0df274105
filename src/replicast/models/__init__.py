"""One question a file, with its result class. No I/O and no plotting."""
