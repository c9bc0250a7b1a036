"""Toolbar tools and their gizmos."""
