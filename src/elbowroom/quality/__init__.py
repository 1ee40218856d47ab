"""How far the segments can be trusted: stability, silhouette, gaps and the recommended k."""
