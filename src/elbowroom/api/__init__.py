"""The Python interface: `segment`, `load`, `KMeans` and `elbow`."""
