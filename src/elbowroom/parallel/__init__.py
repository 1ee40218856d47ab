"""Where the work runs: threads, or the workers of a Dask cluster."""
