"""Invoice lines: which of them count, over what period, and their sums for each customer."""
