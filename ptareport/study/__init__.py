"""An analysis joined with its inputs, checked and ready to compute."""
