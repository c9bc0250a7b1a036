"""A node's pivot, as the object's origin, deltas and constraints."""
