"""A model as one SELECT. It is written in DuckDB's SQL, and SQLGlot speaks the dialects."""
