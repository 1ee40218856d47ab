"""How each of the user's features becomes columns that K-means can measure."""
