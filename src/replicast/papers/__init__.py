"""Reading papers: `extract` and `pubmed`."""
