"""Speed and coverage measurements. `python -m benchmarks [NAME ...]` runs them."""
