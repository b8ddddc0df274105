"""Named data sets: public downloads and simulated examples."""
