"""Solid view and overlays."""
