"""Papers and records as text, and the findings in them. Each format loads its library on use."""
