"""What the user edits: the property groups, and reading them into arrays."""
