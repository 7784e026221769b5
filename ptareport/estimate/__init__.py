"""From an analysis and its draws to numbers."""
