"""The fitted model: searching, fitting, assigning, drift, and its stored formats."""
