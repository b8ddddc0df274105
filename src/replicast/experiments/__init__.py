"""A/B tests: `ab`."""
