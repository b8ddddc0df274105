"""Random-effects meta-analysis: site i reports y ~ N(θ, se²), and θ ~ N(mean, τ²)."""
