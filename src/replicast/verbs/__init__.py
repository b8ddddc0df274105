"""What makes a function a verb: its declared options, its files, and its command."""
