"""z-curve: the power behind a literature, from the shape of its significant results."""
