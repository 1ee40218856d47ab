"""What changed since the baseline, and how segments keep their numbers."""
