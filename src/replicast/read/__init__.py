"""Tables, documents and the statistics in them."""
