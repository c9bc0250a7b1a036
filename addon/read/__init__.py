"""Blender data as plain values and arrays. Nothing here writes to the file."""
