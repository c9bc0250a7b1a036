"""Ordinary Blender data, made from ours. Start at `pipeline.py`."""
