"""What the segments are like, and how far to trust them."""
