"""Tests of a model: track record, recovery, sensitivity and simulated worlds."""
