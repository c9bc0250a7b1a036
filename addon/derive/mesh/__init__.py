"""The mesh that a node's primitives make."""
