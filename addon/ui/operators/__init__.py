"""Operators. Each is a thin call into `api`."""
