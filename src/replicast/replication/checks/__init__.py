"""Checks of a pair model."""
