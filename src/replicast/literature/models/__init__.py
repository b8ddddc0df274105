"""The mathematics, without files or words."""
