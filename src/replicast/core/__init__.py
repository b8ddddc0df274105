"""What every subject shares: findings, accounts, estimates, options, files and workers."""
