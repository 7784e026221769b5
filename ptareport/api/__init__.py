"""What Python users call; the command line is built on it."""
