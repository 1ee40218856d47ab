"""What the business cares about: learning to foretell it, and measuring how well segments do."""
