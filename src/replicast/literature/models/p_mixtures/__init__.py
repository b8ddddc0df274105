"""Two-class models of a literature's p-values: a share of nulls, and one family of real effects."""
