"""A result's figure with its title and alt text."""

from replicast.render.figures import draw

__all__ = ["draw"]
