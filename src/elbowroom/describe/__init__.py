"""What the segments are like: their means, labels, profiles and rules, and what they did next."""
