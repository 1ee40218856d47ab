"""From a file as someone saved it to a clean table with one row for each customer."""
