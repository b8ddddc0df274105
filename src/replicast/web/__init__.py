"""The local page. It parses forms, calls the public functions and shows their results."""
