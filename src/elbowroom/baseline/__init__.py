"""Comparing a run with the pinned baseline, so that segments keep their numbers and names."""
