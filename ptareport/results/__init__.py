"""What an analysis produced, as stored in `results.json`."""
