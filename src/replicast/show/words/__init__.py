"""One module for each kind of result, with a `describe(result) -> Summary` function."""
