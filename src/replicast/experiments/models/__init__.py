"""A/B tests: a prior learned from an archive, and the lifts that it corrects."""
