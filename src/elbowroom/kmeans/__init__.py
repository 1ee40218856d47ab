"""K-means on blocks of float64 rows. Knows nothing of files, pandas, DVC or scikit-learn."""
